"""The words of the mails about an account."""

from readmark.core.direction import isolated
from readmark.core.languages import Words
from readmark.services.base.mail import Note


def confirmation(name: str, link: str, words: Words) -> Note:
    return Note(
        words.gettext("Confirm your address"),
        words.gettext(
            "Open this link within 3 days to confirm that this address belongs to the account "
            '"%(name)s":',
            name=isolated(name),
        ),
        link,
        words.gettext("If that account is not yours, do nothing."),
    )


def reset(name: str, link: str, words: Words) -> Note:
    return Note(
        words.gettext("Reset your password"),
        words.gettext(
            'Open this link within an hour to choose a new password for the account "%(name)s":',
            name=isolated(name),
        ),
        link,
        words.gettext("If you did not ask for it, do nothing. Your password stays as it is."),
    )


def address_replaced(name: str, successor: str, words: Words) -> Note:
    return Note(
        words.gettext("A change of your address"),
        words.gettext(
            'Someone who is logged in to the account "%(name)s" asked to change its address to '
            "%(address)s. This address holds until that one is confirmed.",
            name=isolated(name),
            address=isolated(successor),
        ),
        words.gettext(
            "If that was not you, change or reset your password now. That calls the change off."
        ),
    )


def address_removed(name: str, words: Words) -> Note:
    return Note(
        words.gettext("A change of your address"),
        words.gettext(
            'Someone who is logged in to the account "%(name)s" removed this address from it.',
            name=isolated(name),
        ),
        words.gettext(
            "If that was not you, change your password now, or ask an admin for a link to reset it."
        ),
    )
