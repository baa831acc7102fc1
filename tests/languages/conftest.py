import pytest

from tests.support.mail import Mailbox
from tests.support.receivers import LOOPBACK


@pytest.fixture
def mailbox():
    with Mailbox() as running:
        yield running


@pytest.fixture
def settings(mailbox):
    return mailbox.settings | LOOPBACK
