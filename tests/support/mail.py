"""A real SMTP server on loopback, which keeps what it gets."""

import re
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from readmark.core.languages import words
from readmark.services.base import mail
from readmark.services.base.site_settings import SiteSettings
from tests.support.local import run_errands
from tests.support.programs import free_port

PUBLIC_URL = "https://forum.example.org"


class Mailbox:
    def __init__(self, **options):
        self.messages, self.recipients, self.refusals = [], [], 0
        self.refused = []
        self.port = free_port()
        self._server = Controller(
            self, hostname="127.0.0.1", port=self.port, ready_timeout=60, **options
        )
        self.settings = {
            "READMARK_SMTP_URL": f"smtp://127.0.0.1:{self.port}",
            "READMARK_PUBLIC_URL": PUBLIC_URL,
            "READMARK_MAIL_FROM": "The forum <forum@example.org>",
        }

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop()

    async def handle_DATA(self, _server, _session, envelope):
        message = message_from_bytes(envelope.content, policy=policy.default)
        if self.refusals:
            self.refused.append(message)
            self.refusals -= 1
            return f"451 Try {envelope.rcpt_tos[0]} later"
        self.recipients += envelope.rcpt_tos
        self.messages.append(message)
        return "250 OK"

    async def take(self):
        """All that the server in this process has set out to send since the last call."""
        await run_errands()
        taken, self.messages = self.messages, []
        return taken

    async def token(self):
        [message] = await self.take()
        return token_in(message.get_content())


async def say_hello(settings, to):
    """It needs no database."""
    note = mail.Note("Hello", "Text")
    await mail.deliver(settings, mail.plain_letter(settings, SiteSettings(), words(), to, note))


def token_in(text):
    return re.search(r"#token=(\S+)", text)[1]
