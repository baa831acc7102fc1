"""A member who is away throughout, and so must be mailed of every post that mentions them."""

import asyncio
import re
from collections import defaultdict
from time import monotonic

from tests.support.mail import Mailbox, token_in

MENTION = "@Dee"
# Longer than the lease that a killed server may have left.
_SETTLE_SECONDS = 110


class Absentee(Mailbox):
    def __init__(self):
        super().__init__()
        self.settings["READMARK_NOTIFY_DELAY"] = "1s"

    async def handle_DATA(self, *arguments):
        answer = await super().handle_DATA(*arguments)
        # A kill in this time makes the server send it again.
        await asyncio.sleep(0.1)
        return answer

    async def join(self, crowd):
        self.member = await crowd.sites[0].guest()
        await self.member.register(MENTION[1:], email="d@example.org")
        await crowd.until(lambda: self.messages, "the confirmation mail")
        token = token_in(self.messages.pop().get_content())
        await self.member.mutate("confirmEmail", token=token)
        self.messages.clear()

    async def settle(self, crowd):
        due = {body for body in crowd.posts if MENTION in body}
        ids_of, seen, deadline = defaultdict(set), [], monotonic() + _SETTLE_SECONDS

        def has_all():
            for mail in self.messages[len(seen) :]:
                seen.append(mail["Message-ID"])
                text = mail.get_body(["plain"]).get_content()
                for body in re.findall(rf"Post \d+ {MENTION}", text):
                    ids_of[body].add(mail["Message-ID"])
            return due <= ids_of.keys() or monotonic() > deadline

        await crowd.until(has_all, "the mails")
        crowd.tally.update(
            {"mentions": len(due), "mails": len(seen), "mails repeated": len(seen) - len(set(seen))}
        )
        return {
            "mentions not mailed": len(due - ids_of.keys()),
            "mailed under two ids": sum(len(ids) > 1 for ids in ids_of.values()),
        }
