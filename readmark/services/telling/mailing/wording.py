"""All the words of these mails, as plain text."""

from typing import NamedTuple

from readmark.core.direction import isolated
from readmark.core.languages import Words
from readmark.models.tables.notifications import Kind
from readmark.services.content import made_up


class Wording(NamedTuple):
    words: Words

    def subject(self, site: str, about: str) -> str:
        return f"[{isolated(site)}] {about}"

    def title(self, stored: str) -> str:
        return made_up.title(self.words, stored)

    def several(self, first_title: str, others: int) -> str:
        # Translators: the subject of a mail about several topics and conversations.
        return self.words.ngettext(
            "%(title)s (and %(num)s more)",
            "%(title)s (and %(num)s more)",
            others,
            title=isolated(first_title),
        )

    def happened(self, kind: Kind | None, author: str) -> str:
        """None is a private message."""
        name = self._name(author)
        match kind:
            case Kind.MENTION:
                return self.words.gettext("%(name)s mentioned you", name=name)
            case Kind.REPLY:
                return self.words.gettext("%(name)s replied", name=name)
            case Kind.NEW_TOPIC:
                return self.words.gettext("%(name)s opened this topic", name=name)
        return self.words.gettext("%(name)s wrote", name=name)

    def leading_to(self, label: str, rest: str = "") -> str:
        # Translators: a label, then a link or a quotation. Mail programs need the space.
        return self.words.gettext("%(label)s: %(rest)s", label=label, rest=rest).rstrip()

    def messages_from(self, authors: list[str]) -> str:
        names = self.words.join([self._name(author) for author in authors])
        return self.words.gettext("Private messages from %(names)s", names=names)

    def new_topics(self, count: int) -> str:
        return self.words.ngettext(
            "%(num)s topic is new for you", "%(num)s topics are new for you", count
        )

    def new_posts(self, count: int) -> str:
        return self.words.ngettext("%(num)s new post", "%(num)s new posts", count)

    def read_topic(self) -> str:
        return self.words.gettext("Go to the first unread post")

    def read_conversation(self) -> str:
        return self.words.gettext("Open the conversation")

    def there_is_more(self) -> str:
        # Translators: below the posts that a mail has room for.
        return self.words.gettext("There is more.")

    def all_notifications(self) -> str:
        return self.words.gettext("See all your notifications")

    def all_new_topics(self) -> str:
        return self.words.gettext("See all your new topics")

    def why_notified(self) -> str:
        return self.words.gettext(
            "You get these mails only about what you have not read. Answer in the forum."
        )

    def why_digest(self, days: int) -> str:
        if days == 1:
            return self.words.gettext("You asked for this digest once a day.")
        return self.words.gettext("You asked for this digest once a week.")

    def unsubscribe(self) -> str:
        return self.words.gettext("Unsubscribe")

    def settings(self) -> str:
        return self.words.gettext("Mail settings")

    def _name(self, stored: str) -> str:
        return isolated(made_up.name(self.words, stored))
