import re

from readmark.core import clock
from readmark.jobs import mailing
from tests.support.addresses import address_of
from tests.support.local import run_errands
from tests.support.mail import PUBLIC_URL

DELAY = 10 * clock.MINUTE


async def confirmed(site, mailbox, name):
    member = await (await site.guest()).register(name, email=f"{name.lower()}@example.org")
    await member.mutate("confirmEmail", token=await mailbox.token())
    return member


async def gather_after(site, span=DELAY):
    """Leaves the mails in the outbox."""
    await run_errands()
    clock.advance(span)
    await mailing.run_due_now(site.runtime)


async def mails_after(site, mailbox, span=DELAY):
    await gather_after(site, span)
    return await mailbox.take()


def text(mail):
    return mail.get_body(["plain"]).get_content()


def html(mail):
    return mail.get_body(["html"]).get_content()


def link_to(post, slug="a-topic"):
    return PUBLIC_URL + address_of(post, slug)


def unsubscribe_path(mail):
    return re.fullmatch(rf"<{PUBLIC_URL}(/\S+)>", mail["List-Unsubscribe"])[1]
