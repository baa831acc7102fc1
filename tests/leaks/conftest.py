import pytest

from tests.leaks.hiding import Hiding
from tests.support.sso import HOST


@pytest.fixture
def settings():
    return HOST


@pytest.fixture(params=["guest", "member"])
async def outsider(site, request):
    return await (site.guest() if request.param == "guest" else site.member("Outsider"))


@pytest.fixture
async def hiding(site, admin, forum, outsider):
    """After the outsider has come, so that all of it would be new to them."""
    return await Hiding().begin(site, admin, forum)
