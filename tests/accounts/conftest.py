import pytest


@pytest.fixture
async def ada(site):
    return await site.member("Ada")
