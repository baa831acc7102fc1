"""A webhook, which must hear of every post and mention, and the device of the one mentioned."""

import asyncio
from collections import defaultdict
from time import monotonic

from aiohttp import web

from tests.faults.mail import MENTION
from tests.support.receivers import Receiver

# Longer than the lease that a killed server may have left.
_SETTLE_SECONDS = 110


class Listener(Receiver):
    async def join(self, admin):
        self._hook = await self.hook(admin, "POST_PUBLISHED", "NOTIFICATION_DUE", "BADGE_CHANGED")
        self._ids_of, self._repeats, self._badge = defaultdict(set), 0, 0

    async def push_to(self, member):
        self._device, self._pushed = await self.device(member), set()

    async def _take(self, request):
        await super()._take(request)
        for call in self._hook.take():
            self._note(call["type"], call["key"], call["data"])
        # A kill in this time makes the server send it again.
        await asyncio.sleep(0.1)
        return web.Response(status=204)

    def _note(self, event, key, data):
        if "member" in data:
            if data["member"]["name"] != MENTION[1:]:
                return
            self._badge = data["badge"]
        if data.get("post"):
            ids = self._ids_of[event, data["post"]["body"]]
            self._repeats += key in ids
            ids.add(key)

    async def settle(self, crowd):
        mentions = {("NOTIFICATION_DUE", body) for body in crowd.posts if MENTION in body}
        due = mentions | {("POST_PUBLISHED", body) for body in crowd.posts}
        to_push = {crowd.posts[body].id for _, body in mentions}
        deadline = monotonic() + _SETTLE_SECONDS

        def has_all():
            shown = [push["notification"] for push in self._device.take()]
            self._pushed |= {notification["id"] for notification in shown if notification}
            is_whole = due <= self._ids_of.keys() and self._badge == len(mentions)
            return (is_whole and to_push <= self._pushed) or monotonic() > deadline

        await crowd.until(has_all, "the webhook's calls and the pushes")
        crowd.tally.update({"webhook events": len(due), "webhook repeats": self._repeats})
        return {
            "webhook events lost": len(due - self._ids_of.keys()),
            "called under two ids": sum(len(ids) > 1 for ids in self._ids_of.values()),
            "last badge off by": self._badge - len(mentions),
            "mentions not pushed": len(to_push - self._pushed),
        }
