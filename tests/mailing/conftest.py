import pytest

from tests.mailing.support import confirmed


@pytest.fixture
def settings(mailbox):
    return mailbox.settings


@pytest.fixture
async def ann(site, mailbox):
    return await confirmed(site, mailbox, "Ann")
