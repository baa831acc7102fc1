import pytest

from tests.conversations.support import serve_without_worker


@pytest.fixture
async def site(environment):
    async with serve_without_worker(environment) as running:
        yield running


@pytest.fixture
async def ann(site):
    return await site.member("Ann")


@pytest.fixture
async def bob(site):
    return await site.member("Bob")


@pytest.fixture
async def cat(site):
    return await site.member("Cat")
