"""An import sends no mail, push or webhook, now or later."""

import pytest

from readmark.core import clock
from readmark.services.telling import badge_changes
from readmark.services.writes.announcing import WebhookEvent
from tests.importing.store.old_site import posts_of
from tests.mailing.support import mails_after, text
from tests.support.local import run_errands
from tests.support.receivers import LOOPBACK, Receiver


@pytest.fixture
def settings(mailbox):
    return mailbox.settings | LOOPBACK


async def test_nobody_is_told_of_what_was_imported_but_of_what_follows(site, old, admin, mailbox):
    async def time_passes():
        for span in 5 * clock.SECOND, clock.DAY, clock.DAY:
            mails.extend(await mails_after(site, mailbox, span))
            await badge_changes.sweep(site.runtime)
            await run_errands()

    mails, chosen = [], {"watched_topics": ["Watched"], "watched_forums": ["Lobby"]}
    old.person("Ada", email="ada@example.org", is_email_confirmed=True, wants_mail=True, **chosen)
    old.topic("Watched", 3)
    old.talk("Pair", [("Writer", "Psst")], Ada=0, Writer=1)
    async with Receiver() as receiver:
        hook = await receiver.hook(admin, *WebhookEvent)
        await old.bring()
        await time_passes()
        assert (mails, hook.take()) == ([], [])

        ada = await site.log_in("Ada")
        phone = await receiver.device(ada)
        await ada.query(
            "mutation { updateMailSettings(input: { mailDigest: DAILY }) { __typename } }"
        )
        await time_passes()
        hook.take(), phone.take()
        old.reply("Watched", "[@Ada](/u/ada)", 0)
        old.topic("Another", 0)
        old.change_post("Watched", text="Edited")
        old.talk("Pair", [("Writer", "Psst"), ("Writer", "Again")], Ada=0, Writer=2)
        old.read["Ada", "Watched"] = 1
        await old.bring()
        await time_passes()
        assert (mails, hook.take(), phone.take()) == ([], [], [])

        await admin.reply((await posts_of(admin))["Edited"].topic, "Written here")
        await time_passes()
        assert "Written here" in text(mails[0])
        assert not any("Another" in text(mail) for mail in mails)
        assert "BADGE_CHANGED" in {call["type"] for call in hook.take()}
