"""The model of one visitor: their unread posts, one by one. It has no floor and no cursor.

Where the rules let the server choose, a post is unread but not surely so. The first answer
that shows the post settles that, and the server is held to it from then on.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

from tests.machine.world import DAY, PERIOD, Post

GUEST_READS_KEPT = 7 * DAY


@dataclass(eq=False)
class Unread:
    post: Post
    until: int
    # The step of the markUnread that made it so. None for a post that was never read.
    marked_at: int | None = None
    is_sure: bool = True


class Moment(NamedTuple):
    time: int
    step: int


class Reader:
    def __init__(self, world, name):
        self.world, self.name, self.subject = world, name, name
        self.author = None
        # The groups in their last JWT. None unless they came from the host.
        self.claims = None
        # Each author, topic and forum, with the time at which it was ignored.
        self.ignores = {}
        # Counts the times that something aged out, of which no event tells.
        self.agings = 0
        self.start()

    def __repr__(self):
        return self.name

    def start(self):
        self.seen_at, self.first_position = self.world.now, len(self.world.published)
        self.unread = []
        # When a guest's markRead last covered each post, and the topics split since.
        self.reports, self.split_topics = {}, set()
        # Each markUnread, as its topic, step and end.
        self.marks = []

    @property
    def is_member(self):
        return bool(self.author and self.author.is_member)

    @property
    def has_lapsed(self):
        return self.world.now - self.seen_at > PERIOD

    def follow(self, claims):
        """They lose what the host named the last time and names no more."""
        author, dropped = self.author, (self.claims or set()) - claims
        author.groups = (author.groups - dropped | claims) - {"admin"}
        author.is_admin = "admin" in claims or (author.is_admin and "admin" not in dropped)
        self.claims = claims

    def may_read(self, forum):
        return forum.is_readable_by(self.author)

    def sees(self, topic):
        return topic.is_visible and self.may_read(topic.forum)

    def hides(self, post):
        """Whether something keeps an unread post from being new."""
        targets = post.author, post.topic, *post.topic.forum.lineage()
        return self._is_out_of_play(post, 0) or not self.ignores.keys().isdisjoint(targets)

    def _is_out_of_play(self, post, deleted_for=DAY):
        """What compaction may pass. It never passes a post for being ignored."""
        since = post.deleted_at, post.topic.opening.deleted_at
        return (
            post.author is self.author
            or not self.may_read(post.topic.forum)
            or any(time is not None and self.world.now - time >= deleted_for for time in since)
        )

    def _leaves_gap(self, post):
        """Whether a span may not pass over it while it is unread."""
        is_heeded = post.author is not self.author and post.author not in self.ignores
        return post.is_visible and is_heeded

    def has_gap_before(self, topic, first):
        """None where that turns on a post that is in doubt."""
        return self._any_surely(
            entry
            for entry in self.unread
            if entry.post.topic is topic
            and entry.post.position < first.position
            and self._leaves_gap(entry.post)
        )

    @staticmethod
    def _any_surely(entries):
        sureness = {entry.is_sure for entry in entries}
        return None if sureness == {False} else bool(sureness)

    def new_posts(self, shown_as_new):
        """What must be new, given the ids that the server chose where it may choose."""
        new = set()
        for post in {entry.post for entry in self.unread}:
            if self.hides(post):
                continue
            entries = [entry for entry in self.unread if entry.post is post]
            is_sure = any(entry.is_sure for entry in entries)
            self.world.tally["flags adopted"] += not is_sure
            if is_sure or post.id in shown_as_new:
                new.add(post)
                entries[0].is_sure |= len(entries) == 1
            else:
                self.drop(lambda entry, post=post: entry.post is post)
        return new

    def drop(self, is_read):
        self.unread = [entry for entry in self.unread if not is_read(entry)]

    def doubt(self, is_in_doubt):
        for entry in filter(is_in_doubt, self.unread):
            entry.is_sure = False

    def notice_post(self, post):
        self.unread.append(Unread(post, self.world.now + PERIOD))
        # "That post and the later ones" may take in those that come after the markUnread.
        self.unread += [
            Unread(post, until, step, is_sure=False)
            for topic, step, until in self.marks
            if topic is post.topic and until > self.world.now
        ]

    def notice_time(self):
        before = len(self.unread)
        self.drop(lambda entry: entry.until <= self.world.now)
        self.agings += len(self.unread) < before

    def notice_jobs(self):
        """Compaction may pass what is out of play, up to the first unread post that is not."""
        never_read = [entry for entry in self.unread if entry.marked_at is None]
        kept = [e for e in never_read if e.is_sure and not self._is_out_of_play(e.post)]
        first = min((entry.post.position for entry in kept), default=len(self.world.published))
        for entry in never_read:
            if entry.post.position < first and self._is_out_of_play(entry.post):
                entry.is_sure = False

    def read(self, posts, as_of):
        """A markUnread after the step `as_of` stays."""
        self.drop(lambda entry: entry.post in posts and (entry.marked_at or 0) <= as_of)

    def note_report(self, posts):
        if not self.is_member:
            self.reports |= dict.fromkeys(posts, Moment(self.world.now, self.world.step))

    def mark_unread(self, first):
        step, until = self.world.step, self.world.now + PERIOD
        self.marks.append((first.topic, step, until))
        for post in self.world.posts_of(first.topic):
            if post.position >= first.position:
                self.drop(lambda entry, post=post: entry.post is post and entry.marked_at)
                self.unread.append(Unread(post, until, step))
                self.reports.pop(post, None)

    def accepts(self, topic, issued_at):
        """Whether a token of theirs counts. None where either answer is right."""
        later = [
            until for marked, step, until in self.marks if marked is topic and step > issued_at
        ]
        if topic not in self.world.topics or topic.merged_at > issued_at or not self.sees(topic):
            return False
        if any(until > self.world.now for until in later):
            return False
        # What is left of such a token covers only posts that have aged out.
        return None if later else True

    def take_reads_of(self, guest):
        """Once with the posts in doubt as read, and once as unread."""
        now = self.world.now
        steps = {p: at.step for p, at in guest.reports.items() if now - at.time < GUEST_READS_KEPT}
        for topic in self.world.topics:
            least, _ = self._reach(topic, steps, self.unread)
            most, beyond = self._reach(topic, steps, [e for e in self.unread if e.is_sure])
            # A span whose posts were split off still passes what leaves no gap before it.
            most += beyond * (topic in guest.split_topics)
            self.doubt(lambda entry, most=most: entry.post in most)
            self.drop(lambda entry, least=least: entry.post in least)

    def _reach(self, topic, steps, unread):
        """The posts up to the last reported one before a gap, and those from there to the gap."""
        reached, passed = [], []
        for post in self.world.posts_of(topic):
            marks = [entry.marked_at or 0 for entry in unread if entry.post is post]
            if post in steps and max(marks, default=0) <= steps[post]:
                reached, passed = [*reached, *passed, post], []
            elif marks and self._leaves_gap(post):
                break
            else:
                passed.append(post)
        return reached, passed

    def notice_split(self, old, new):
        self.split_topics |= {old, new} if self.reports else set()
        self.marks += [(new, step, until) for topic, step, until in self.marks if topic is old]
        if old in self.ignores:
            self.ignores[new] = self.ignores[old]

    def notice_merge(self, source, target):
        """One cursor cannot pass an unread post, so the read ones after it may turn new."""
        self.ignores.pop(source, None)
        self.marks = [(target if t is source else t, step, until) for t, step, until in self.marks]
        # The ways in which an earlier post of another author is unread, each with its end.
        holding = {}
        for post in self.world.posts_of(target):
            entries = [entry for entry in self.unread if entry.post is post]
            for step in holding.keys() - {entry.marked_at for entry in entries}:
                if step is None:
                    self.unread += self._perhaps_unread(post)
                else:
                    self.unread.append(Unread(post, holding[step], step, is_sure=False))
            if post.author is self.author:
                self.doubt(entries.__contains__)
            else:
                holding |= {entry.marked_at: entry.until for entry in entries}

    def copy_for_guest(self, name):
        guest = Reader(self.world, name)
        guest.first_position = self.first_position
        for topic in self.world.topics:
            entries = [replace(entry) for entry in self.unread if entry.post.topic is topic]
            if guest.may_read(topic.forum):
                guest.marks += [mark for mark in self.marks if mark[0] is topic]
                guest.unread += self._without_hidden_start(entries)
            else:
                # Nothing tells what was read or marked there, so any of it may be new later.
                kept = {e.post: e for e in entries if e.marked_at is None}
                for post in self.world.posts_of(topic):
                    guest.unread += [kept[post]] if post in kept else guest._perhaps_unread(post)
        return guest

    def _without_hidden_start(self, entries):
        """Own and long deleted posts before a topic's first new one count as read in a copy."""
        showing = [entry for entry in entries if not self._is_out_of_play(entry.post)]
        end = len(self.world.published)
        earliest = min((e.post.position for e in showing), default=end)
        latest = min(
            (e.post.position for e in showing if e.is_sure and not e.marked_at), default=end
        )
        for entry in entries:
            if not entry.marked_at and entry.post.position < latest and entry not in showing:
                entry.is_sure = False
        return [entry for entry in entries if entry.marked_at or entry.post.position >= earliest]

    def _perhaps_unread(self, post):
        until = post.published_at + PERIOD
        is_tracked = post.position >= self.first_position and until > self.world.now
        return [Unread(post, until, is_sure=False)] if is_tracked else []
