import pytest


@pytest.fixture
async def guest(site):
    return await site.guest()


@pytest.fixture
async def member(site):
    return await site.member("Ann")


@pytest.fixture(params=["guest", "member"])
async def reader(request, site):
    """For what holds for guests and members alike."""
    return await (site.guest() if request.param == "guest" else site.member("Ann"))
