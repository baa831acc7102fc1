"""What a reader hands to the store. Nothing here is particular to one system.

**Keys** name a thing for good, in every later backup too. They have at most 180 characters, and
begin with the site's key, so that no other site has them. A key that leads nowhere is passed over.

**Old addresses** are paths, such as `/t/123/4`. The server redirects them, and a body refers to
anything else that is imported by an inline link to one: `[words](/t/123/4)`, `[@ada](/u/ada)` or
`![words](/uploads/short-url/abc.png)`. The store writes today's address in its place.

Times are microseconds, as `core.clock` gives them.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from readmark.services.base.site_settings import Registration
from readmark.services.content.address_rules import Rule

# Takes what is being done, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]


class Site(NamedTuple):
    key: str
    # The latest time in the backup. One that is older than the last imported is refused.
    taken_at: int = 0
    # Its posts are new to nobody, and a later dump removes and moves none.
    is_history: bool = False
    # These three are taken only where no admin has set them here.
    name: str = ""
    description: str = ""
    language: str = ""
    # Guests read none of its forums, whatever those say.
    is_login_only: bool = False
    # The site here becomes no more open than this.
    registration: Registration = Registration.OPEN
    newcomers_send_messages: bool = True
    # Tried on a request that no old address matches. Each has passed `address_rules.is_usable`.
    address_rules: Sequence[Rule] = ()


class Group(NamedTuple):
    key: str
    name: str
    description: str = ""


class Identity(NamedTuple):
    """As in `models.tables.identities`."""

    source: str
    subject: str
    manages: bool


class Account(NamedTuple):
    # From `services.accounts.foreign_hashes.pbkdf2`.
    password_hash: str | None = None
    email: str | None = None
    is_email_confirmed: bool = False
    # Mail about what is written here from now on.
    wants_mail: bool = False
    about: str = ""
    # The old address of an upload.
    avatar: str | None = None
    is_admin: bool = False
    is_staff: bool = False
    # They are then neither admin, staff nor a forum's moderator, and the report names them.
    had_second_factor: bool = False
    identities: Sequence[Identity] = ()
    # The rest are keys.
    groups: Sequence[str] = ()
    ignored_people: Sequence[str] = ()
    ignored_topics: Sequence[str] = ()
    ignored_forums: Sequence[str] = ()
    watched_topics: Sequence[str] = ()
    watched_forums: Sequence[str] = ()


class Person(NamedTuple):
    key: str
    name: str
    # They have read all that came before.
    joined_at: int
    # None for one who cannot log in, and is only a name on posts.
    account: Account | None = None
    # `models.sql.pages.HIGHEST` for a ban without end.
    banned_until: int = 0
    ban_reason: str | None = None
    # The name stands in for one that is missing, so it replaces none that is stored.
    is_name_a_guess: bool = False
    addresses: Sequence[str] = ()


class Forum(NamedTuple):
    key: str
    title: str
    # Keys of groups, or EVERYONE, MEMBERS or STAFF of `services.base.access`. Admins are in all.
    readers: Sequence[str]
    writers: Sequence[str]
    # None: the writers.
    repliers: Sequence[str] | None = None
    description: str = ""
    parent: str | None = None
    # Keys of people.
    moderators: Sequence[str] = ()
    needs_approval: bool = False
    addresses: Sequence[str] = ()


class Topic(NamedTuple):
    # The key of its opening post.
    key: str
    forum: str
    title: str
    is_pinned: bool = False
    is_locked: bool = False
    addresses: Sequence[str] = ()


class Reaction(NamedTuple):
    person: str
    # One that `services.posts.reactions` allows.
    emoji: str
    created_at: int


class Post(NamedTuple):
    key: str
    topic: Topic
    # It rises within the topic.
    number: int
    author: str
    created_at: int
    # For `Source.to_markdown`. It must be picklable.
    text: Any
    edited_at: int | None = None
    # Deleted or hidden at its source: it is not stored, and is deleted here if it came before.
    # For an opening post, that goes for its whole topic.
    is_withdrawn: bool = False
    reactions: Sequence[Reaction] = ()
    addresses: Sequence[str] = ()
    # This backup is without some of its files, so its text replaces a stored one only if edited.
    lacks_files: bool = False


class Participant(NamedTuple):
    person: str
    # The number of the last message that they have read.
    read_through: int = 0


class Conversation(NamedTuple):
    key: str
    # Those who are in it now. They see all of it.
    participants: Sequence[Participant]
    addresses: Sequence[str] = ()


class Message(NamedTuple):
    key: str
    conversation: Conversation
    number: int
    author: str
    created_at: int
    text: Any
    is_withdrawn: bool = False


class Read(NamedTuple):
    person: str
    topic: str
    # They have read or dismissed the posts up to this number.
    through: int


class Upload(NamedTuple):
    # One file may have several old addresses.
    key: str
    name: str
    file: Path
    owner: str
    created_at: int
    addresses: Sequence[str] = ()


class Source:
    """A reader's view of one backup, which it has checked whole. It overrides what it has.

    The store may call each method more than once, and takes its records a batch at a time.
    """

    site: Site
    # How many records `people`, `posts` and `messages` give, for showing progress.
    person_count: int = 0
    post_count: int = 0
    message_count: int = 0
    # From a record's `text` to Markdown. It runs in other processes, so it must be picklable: a
    # module's function or a `partial` of one, with little data. A post that gives "" is left out.
    to_markdown: Callable[[Any], str]

    def groups(self) -> Iterable[Group]:
        return ()

    def people(self) -> Iterable[Person]:
        """With every author, each once. Of two who want one name, the first gets it."""
        return ()

    def forums(self) -> Iterable[Forum]:
        """In the order in which they are shown."""
        return ()

    def posts(self) -> Iterable[Post]:
        """Topic by topic, each in order from its opening post."""
        return ()

    def messages(self) -> Iterable[Message]:
        """Conversation by conversation, each in order."""
        return ()

    def reads(self, since: int) -> Iterable[Read]:
        """Topic by topic. Those of a topic without a post after `since` may be left out."""
        return ()

    def upload(self, address: str) -> Upload | None:
        """Asked for avatars, and for each path that a body links to and no record has."""
        return None


@dataclass
class Outcome:
    """What was stored, or on a dry run what would be."""

    # By "groups", "members", "authors", "forums", "topics", "posts", "reactions", "uploads",
    # "conversations", "messages", "ignores" and "watches".
    added: Counter[str] = field(default_factory=Counter)
    # What a later backup changed, by "posts", "topics", "forums", "members" and "messages".
    updated: Counter[str] = field(default_factory=Counter)
    # By what they are and why, as in "posts that were imported before".
    passed_over: Counter[str] = field(default_factory=Counter)
    # Members and groups whose name was taken or is not allowed: the old name and the new.
    renamed: list[tuple[str, str]] = field(default_factory=list)
    renamed_groups: list[tuple[str, str]] = field(default_factory=list)
    # The names of those who had a second factor, and so did not get their rights.
    rights_withheld: list[str] = field(default_factory=list)
    # Set where the import made it stricter.
    registration: Registration | None = None
    stopped_newcomers_messages: bool = False
    # Of the source's forums that are here, as they are called here.
    forum_titles: list[str] = field(default_factory=list)
