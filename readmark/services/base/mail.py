"""Addresses, and sending mail over SMTP."""

import asyncio
import quopri
import re
from collections.abc import Callable, Mapping
from email.header import Header
from email.headerregistry import Address
from email.message import Message
from email.mime.multipart import MIMEMultipart
from email.mime.nonmultipart import MIMENonMultipart
from email.policy import compat32
from email.utils import formataddr, formatdate, make_msgid
from typing import NamedTuple
from urllib.parse import urlsplit

import aiosmtplib
from email_validator import EmailNotValidError, validate_email

from readmark.core import limits, smtp
from readmark.core.direction import isolated
from readmark.core.errors import BadInput, Unavailable
from readmark.core.languages import Words
from readmark.core.settings import Settings
from readmark.core.text import check_storable
from readmark.services.base import language, site_settings
from readmark.services.base.outbox import NotDone
from readmark.services.base.site_settings import SiteSettings

# For a whole try, which must end before its lease does.
_TIMEOUT_SECONDS = 40
_REASON_LENGTH = 300
_ON_THE_WIRE = compat32.clone(linesep="\r\n")


class Letter(NamedTuple):
    sender: str
    to: str
    content: bytes


class Note:
    """What a mail of plain text says."""

    def __init__(self, about: str, *paragraphs: str) -> None:
        self.about, self.text = about, "\n\n".join(paragraphs) + "\n"


def is_set_up(settings: Settings) -> bool:
    return bool(settings.smtp_url and settings.public_url)


def require_set_up(settings: Settings) -> None:
    if not is_set_up(settings):
        raise Unavailable(
            "This forum sends no mail. Ask an admin for a link to reset a password.",
            reason="MAIL_NOT_SET_UP",
        )


def check_address(text: str) -> str:
    check_storable("email", text, limits.EMAIL_LENGTH)
    # Some mail software decodes what follows, and would deliver to another address.
    if "=?" in text:
        raise BadInput("email", "BAD_ADDRESS", "Give an address without =? in it.")
    try:
        address = validate_email(text.strip(), check_deliverability=False)
    except EmailNotValidError as error:
        raise BadInput("email", "BAD_ADDRESS", f"Check the address. {error}") from None
    # Not every mail server takes other letters, and a domain can always do without.
    return address.ascii_email or address.normalized


def check_optional_address(text: str | None) -> str | None:
    return check_address(text) if text and text.strip() else None


def site_name(settings: Settings, site: SiteSettings) -> str:
    is_named = site.name != site_settings.DEFAULT_NAME
    return site.name if is_named else urlsplit(settings.public_url or "").hostname or ""


async def send(settings: Settings, member_id: int, to: str, write: Callable[[Words], Note]) -> None:
    """One try at a mail about an account, for an errand of the outbox."""
    site = await site_settings.load()
    words = await language.words_of_member(site, member_id)
    await deliver(settings, plain_letter(settings, site, words, to, write(words)))


def plain_letter(
    settings: Settings, site: SiteSettings, words: Words, to: str, note: Note
) -> Letter:
    name = isolated(site_name(settings, site))
    # Translators: the subject of a mail, such as "Reset your password at Seed swap".
    subject = words.gettext("%(about)s at %(site)s", about=note.about, site=name)
    return compose(settings, site, words, to, subject, note.text)


def compose(
    settings: Settings,
    site: SiteSettings,
    words: Words,
    to: str,
    subject: str,
    text: str,
    html: str | None = None,
    headers: Mapping[str, str] = {},
) -> Letter:
    """`headers` are written as they are given, so they hold no user's text.

    `EmailMessage` would decode what looks encoded in a subject, and encode a long address.
    """
    if not is_set_up(settings):
        raise NotDone("READMARK_SMTP_URL is no longer set.")
    host = smtp.domain(settings.public_url or "")
    name = "" if site.name == site_settings.DEFAULT_NAME else site.name
    sender = (
        smtp.sender(settings.mail_from) if settings.mail_from else Address(name, "noreply", host)
    )
    user, _, domain = to.rpartition("@")
    subject = " ".join(subject.split())
    charset = "us-ascii" if subject.isascii() and "=?" not in subject else "utf-8"
    head = {
        "From": formataddr((sender.display_name, sender.addr_spec)),
        "To": Address(username=user, domain=domain).addr_spec,
        "Subject": Header(subject, charset, header_name="Subject").encode(linesep="\r\n"),
        "Date": formatdate(usegmt=True),
        "Message-ID": make_msgid(domain=host),
        "Auto-Submitted": "auto-generated",
        "Content-Language": words.language,
        **headers,
    }
    body = _part("plain", text)
    if html:
        # Quoted-printable text cannot hold this boundary.
        body = MIMEMultipart("alternative", "=_part", [body, _part("html", html)])
    lines = "".join(f"{name}: {value}\r\n" for name, value in head.items())
    return Letter(sender.addr_spec, to, lines.encode() + body.as_bytes(policy=_ON_THE_WIRE))


async def deliver(settings: Settings, letter: Letter) -> None:
    """One try, for an errand of the outbox."""
    try:
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            await aiosmtplib.send(
                letter.content,
                sender=letter.sender,
                recipients=[letter.to],
                mail_options=[] if letter.to.isascii() else ["SMTPUTF8"],
                **smtp.server(settings.smtp_url or ""),
            )
    except (aiosmtplib.SMTPException, OSError) as error:
        reason = _reason(error, letter.to.rpartition("@")[0])
        raise NotDone(f"The mail server did not take it ({reason}).") from None


def _part(subtype: str, text: str) -> Message:
    part = MIMENonMultipart("text", subtype, charset="utf-8")
    part["Content-Transfer-Encoding"] = "quoted-printable"
    part.set_payload(quopri.encodestring(text.encode()).decode())
    return part


def _reason(error: Exception, user: str) -> str:
    """The server's own words, less any address or link that they repeat."""
    if isinstance(error, aiosmtplib.SMTPRecipientsRefused):
        error = error.recipients[0]
    words = str(error)
    if isinstance(error, aiosmtplib.SMTPResponseException):
        words = f"{error.code} {error.message}"
    private = re.compile(rf"@|token=|\b{re.escape(user)}\b", re.IGNORECASE)
    kept = " ".join("…" if private.search(word) else word for word in words.split())
    return kept[:_REASON_LENGTH].rstrip(".") or "no answer in time"
