import pytest

from readmark.services.posts import public


@pytest.fixture
def short_pages(monkeypatch):
    monkeypatch.setattr(public, "PAGE_SIZE", 2)
    monkeypatch.setattr(public, "SITEMAP_TOPICS", 2)
