import pytest


@pytest.fixture
def settings(mailbox):
    return mailbox.settings
