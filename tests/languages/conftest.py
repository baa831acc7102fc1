import pytest

from tests.support.receivers import LOOPBACK


@pytest.fixture
def settings(mailbox):
    return mailbox.settings | LOOPBACK
