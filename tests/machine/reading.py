"""Steps in which visitors read, mark and ignore."""

from hypothesis.strategies import booleans, lists, sampled_from, tuples

from tests.machine.stage import NUMBER, pick, step
from tests.machine.visiting import Visiting
from tests.machine.world import DAY
from tests.support.people import failure

# How many steps ago a token was fetched.
AGE = sampled_from([0, 0, 1, 2, 3, 5, 8, 13, 30])


class Reading(Visiting):
    @step()
    async def read(self, who, which):
        """Mostly a new post, since reading another changes little."""
        device = pick(self.awake(), who)
        page, unread = device.pages[-1], {entry.post for entry in device.reader.unread}
        if posts := [post for post in page.tokens if post in unread] or list(page.tokens):
            await self._report(device, [(page, pick(posts, which))])

    @step()
    async def read_topic(self, who, which):
        await self._read_to_the_end(pick(self.awake(), who), lambda ends: [pick(ends, which)])

    @step()
    async def read_all_topics_but_one(self, who, which):
        await self._read_to_the_end(
            pick(self.awake(), who), lambda ends: [p for p in ends if p is not pick(ends, which)]
        )

    async def _read_to_the_end(self, device, choose):
        page = device.pages[-1]
        ends = list({post.topic: post for post in page.tokens}.values())
        if ends and (chosen := choose(ends)):
            await self._report(device, [(page, post) for post in chosen])

    @step(reads=lists(tuples(AGE, NUMBER), min_size=1, max_size=4))
    async def read_late(self, who, reads):
        """Late, repeated, out of order, and from before a change of credential."""
        device = pick(self.awake(), who)
        pages = [(pick(device.pages, age), which) for age, which in reads]
        if shown := [(page, pick(list(page.tokens), n)) for page, n in pages if page.tokens]:
            await self._report(device, shown)

    @step(spans=lists(tuples(AGE, NUMBER, sampled_from([0, 0, 1, 2, 5])), min_size=1, max_size=3))
    async def read_spans(self, who, spans):
        """Anywhere in a topic, late and in any order."""
        device, shown = pick(self.awake(), who), []
        for age, which, length in spans:
            if (page := pick(device.pages, age)).tokens:
                shown.append(page.span_from(pick(list(page.tokens), which), length))
        if shown:
            await self._report_spans(device, shown)

    @step(from_start=booleans(), logs_in=booleans())
    async def read_in_two_parts(self, who, which, from_start, logs_in):
        """The later part is sent first, and again with the earlier one or not at all."""
        device = pick(self.awake(), who)
        page = device.pages[-1]
        if not page.tokens:
            return
        # Where the spans matter: to this visitor, or to the member who may log in.
        member = pick(self.members() or [device.reader], which)
        unread = {entry.post for entry in device.reader.unread + member.unread}
        posts = [post for post in page.tokens if len(page.covered_by(post) & unread) > 1]
        later = page.span_from(pick(posts or list(page.tokens), which), 1)
        await self._report_spans(device, [later])
        if from_start:
            before = [post for post in page.tokens if post in page.covered_by(later.first)]
            earlier = page.span_from(before[0], max(0, len(before) - 2))
            await self._report_spans(device, [later, earlier])
        if logs_in and member.is_member and not device.reader.is_member:
            await self.log_in(device, member)

    def _judge(self, what, server, model):
        """The model's verdict is None where the server may choose."""
        assert model in (server, None), f"{what}: {server}"
        self.tally["verdicts"] += 1
        self.tally["verdicts adopted"] += model is None

    def _counts(self, reader, page, post, rejected):
        counted = page.tokens[post] not in rejected
        should_count = page.reader is reader and reader.accepts(page.topic_of[post], page.step)
        self._judge(f"The token for {post} counted", counted, should_count)
        self.tally["rejected tokens"] += not counted
        return counted

    async def _report(self, device, shown):
        reader = device.reader
        self.did("markRead", device, [(post, page.step) for page, post in shown])
        rejected = await device.person.mark_read(*[page.tokens[post] for page, post in shown])
        for page, post in shown:
            if self._counts(reader, page, post, rejected):
                reader.read(page.covered_by(post), page.step)
                reader.note_report(page.covered_by(post))

    async def _report_spans(self, device, spans):
        reader = device.reader
        self.did("markRead spans", device, [(s.first, s.last, s.page.step) for s in spans])
        rejected, unapplied = await device.person.mark_spans(*[span.tokens for span in spans])
        for page, first, last in sorted(spans, key=lambda span: span.first.position):
            if not self._counts(reader, page, last, rejected):
                continue
            covered = page.covered_by(last)
            reader.note_report({post for post in covered if post.position >= first.position})
            has_gap = page.tokens[last] in unapplied
            expected = reader.has_gap_before(page.topic_of[last], first)
            self._judge(f"The span from {first} to {last} left a gap", has_gap, expected)
            self.tally["spans that left a gap" if has_gap else "spans applied"] += 1
            if not has_gap:
                reader.read(covered, page.step)

    @step(age=AGE, on_whole_site=sampled_from([False, False, True]))
    async def mark_all_read(self, who, age, on_whole_site, where):
        device = pick(self.awake(), who)
        forums = list(filter(device.reader.may_read, self.world.forums))
        forum = None if on_whole_site or not forums else pick(forums, where)
        await self._mark_all_read(device, pick(device.pages, age), forum)

    async def _mark_all_read(self, device, page, forum):
        reader = device.reader
        self.did("markAllRead", device, forum, page.step)
        call = device.person.mutate(
            "markAllRead", token=page.read_all_token, forumId=forum and forum.id
        )
        if page.reader is not reader:
            assert (await failure(call)).code == "BAD_INPUT"
            return
        await call
        scope = [f for f in self.world.forums if forum in f.lineage() and reader.may_read(f)]
        reader.read({p for p in page.topic_of if not forum or p.topic.forum in scope}, page.step)

    @step(then=sampled_from([None, None, None, "markRead", "markAllRead"]))
    async def mark_unread(self, who, which, then):
        """The page that is still open may go on reporting."""
        device = pick(self.awake(), who)
        if posts := self.visible_to(device.reader):
            post = pick(posts, which)
            self.did("markUnread", device, post)
            await device.person.mutate("markUnread", postId=post.id)
            device.reader.mark_unread(post)
            if then == "markRead":
                await self._report(device, [(device.pages[-1], post)])
            elif then == "markAllRead":
                await self._mark_all_read(device, device.pages[-1], None)

    @step(kind=sampled_from(["author", "topic", "forum"]), lifts=booleans())
    async def ignore_or_lift(self, who, kind, lifts, which):
        device = pick(self.awake(), who)
        reader = device.reader
        if reader.ignores and (lifts or len(reader.ignores) > 2):
            target = pick(list(reader.ignores), which)
            self.did("unignore", device, target)
            await device.person.mutate("unignore", targetId=target.id)
            del reader.ignores[target]
        elif posts := self.visible_to(reader):
            post = pick(posts, which)
            target = {"author": post.author, "topic": post.topic, "forum": post.topic.forum}[kind]
            if target is not reader.author:
                self.did("ignore", device, target)
                await device.person.mutate("ignore", targetId=target.id)
                reader.ignores.setdefault(target, self.world.now)

    @step(by_deleting=booleans(), hours=sampled_from([1, DAY - 1, DAY]))
    async def hide_and_undo(self, who, which, by_deleting, hours):
        """Single steps seldom put a hidden topic right in the way of compaction."""
        device = pick(self.awake(), who)
        reader = device.reader
        new = [entry.post for entry in reader.unread if not reader.hides(entry.post)]
        if not new:
            return
        topic = pick(new, which).topic
        await self._read_to_the_end(device, lambda ends: [p for p in ends if p.topic is not topic])
        self.did("hide and undo", device, topic, "deletePost" if by_deleting else "ignore")
        if by_deleting:
            await self.admin.mutate("deletePost", postId=topic.opening.id)
            topic.opening.deleted_at = self.world.now
            await self._let_pass(hours, with_jobs=True)
            await self.admin.mutate("restorePost", postId=topic.opening.id)
            topic.opening.deleted_at = None
        else:
            await device.person.mutate("ignore", targetId=topic.id)
            reader.ignores[topic] = self.world.now
            await self._let_pass(hours, with_jobs=True)
            await device.person.mutate("unignore", targetId=topic.id)
            del reader.ignores[topic]
