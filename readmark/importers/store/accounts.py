"""Making members of authors, and following what a later backup says of them.

Only what the source has changed since its last backup is touched, so what was done here lasts.
Nobody is ever joined to an account that is here already.
"""

import hashlib
from contextlib import suppress
from typing import Any, NamedTuple, Self

from readmark.core import clock, limits
from readmark.core.errors import BadInput
from readmark.importers.records import Account, Person
from readmark.importers.store import fitting, groups, links, origins, uploads
from readmark.importers.store.job import Job, insert
from readmark.importers.store.origins import Of, Origin
from readmark.models.sql import conversations
from readmark.models.sql import imported_people as sql
from readmark.models.sql.imported_people import ImportedAuthor
from readmark.models.tables.identities import ExternalIdentity
from readmark.models.tables.people import Author, AuthorKind, Member, Membership, Session
from readmark.models.tables.reading import Marker
from readmark.models.tables.uploads import Holder
from readmark.services.accounts import foreign_hashes, naming
from readmark.services.base import mail
from readmark.services.base.access import EVERYONE, MEMBERS, STAFF
from readmark.services.content import names

_LONGEST_SOURCE, _LONGEST_SUBJECT = 300, 255
_MEMBER_COLUMNS = """id marker_id name_key look_as_typed look_folded password_hash email
    confirmed_email is_admin about"""


class Candidate(NamedTuple):
    """A person with the slow work done, which the last transaction should not wait for."""

    person: Person
    # Empty for one who cannot log in.
    account: Account
    name: str
    # Its key and its two looks.
    name_columns: tuple[str, ...]
    was_refused_rights: bool

    @classmethod
    def of(cls, job: Job, person: Person, name: str) -> Self:
        given = person.account or Account()
        rounds = foreign_hashes.rounds_of(given.password_hash)
        job.password_rounds = max(job.password_rounds, rounds)
        email = None
        with suppress(BadInput):
            email = mail.check_optional_address(given.email)
        account = Account(
            password_hash=given.password_hash if rounds else None,
            email=email,
            is_email_confirmed=bool(email) and given.is_email_confirmed,
            wants_mail=given.wants_mail,
            about=fitting.paragraph(given.about, limits.DESCRIPTION_LENGTH),
            avatar=given.avatar,
            is_admin=given.is_admin and not given.had_second_factor,
            is_staff=given.is_staff and not given.had_second_factor,
            identities=[
                each
                for each in given.identities
                if len(each.source) <= _LONGEST_SOURCE
                and 0 < len(each.subject) <= _LONGEST_SUBJECT
                and fitting.storable(each.subject) == each.subject
            ],
            groups=given.groups,
        )
        is_refused = False
        if given.had_second_factor:
            job.without_rights.add(person.key)
            moderates = any(person.key in forum.moderators for forum in job.forums.values())
            is_refused = given.is_admin or given.is_staff or moderates
        slim = person._replace(account=person.account and account, addresses=())
        return cls(slim, account, name, tuple(names.key_columns(name).values()), is_refused)

    @property
    def confirmed_email(self) -> str | None:
        return (self.account.email or "").lower() if self.account.is_email_confirmed else None

    def stated(self, job: Job) -> dict[str, Any]:
        account, person = self.account, self.person
        joined = {*groups.names_of(job, account.groups)} - {EVERYONE, MEMBERS, STAFF}
        return {
            "login": _digest(account.password_hash, account.email, self.confirmed_email),
            "identities": [list(each) for each in account.identities],
            "admin": account.is_admin,
            "groups": sorted(joined | {STAFF} if account.is_staff else joined),
            "ban": [
                person.banned_until,
                fitting.paragraph(person.ban_reason or "", limits.DESCRIPTION_LENGTH) or None,
            ],
            "withheld": self.was_refused_rights,
        }


def report(job: Job, candidate: Candidate) -> None:
    """Of one who becomes a member."""
    job.outcome.added["members"] += 1
    if candidate.name != candidate.person.name:
        job.outcome.renamed.append((candidate.person.name, candidate.name))
    if candidate.was_refused_rights:
        job.outcome.rights_withheld.append(candidate.name)


async def settle(job: Job, batch: list[Candidate]) -> None:
    authors = await origins.authors(each.person.key for each in batch)
    known = await origins.find(Of.ACCOUNT, authors)
    arriving, noted = [], {}
    for each in batch:
        key, stated = each.person.key, each.stated(job)
        author = authors[key]
        if author.kind == AuthorKind.IMPORTED and each.person.account:
            arriving.append((each, author, stated))
        elif author.kind == AuthorKind.MEMBER and known[key].stated != stated:
            await _follow(job, each, author, known[key].stated, stated)
        else:
            continue
        noted[key] = Origin(author.id, stated)
    await _admit(job, arriving)
    await origins.note(Of.ACCOUNT, noted)


async def _admit(
    job: Job, arriving: list[tuple[Candidate, ImportedAuthor, dict[str, Any]]]
) -> None:
    keys = [each.name_columns[0] for each, *_ in arriving]
    looks = [look for each, *_ in arriving for look in each.name_columns[1:]]
    taken = {name for row in await sql.NAMES_AMONG.rows(keys=keys, looks=looks) for name in row}
    of_guests = set(await sql.GUEST_KEYS_AMONG.column(looks=looks))
    # Someone may have registered a name while the posts were being stored.
    overtaken = [one for one in arriving if not taken.isdisjoint(one[0].name_columns)]
    await _add_members(job, [one for one in arriving if taken.isdisjoint(one[0].name_columns)])
    for each, author, stated in overtaken:
        name = await naming.free_variant(each.name)
        each = each._replace(name=name, name_columns=tuple(names.key_columns(name).values()))
        await _add_members(job, [(each, author, stated)])
        await naming.take_from_guests(job.work, name)
    for each, *_ in arriving:
        if not of_guests.isdisjoint(each.name_columns[1:]):
            await naming.take_from_guests(job.work, each.name)


async def _add_members(
    job: Job, arriving: list[tuple[Candidate, ImportedAuthor, dict[str, Any]]]
) -> None:
    if not arriving:
        return
    members, memberships, identities, mail_choices = [], [], [], []
    for each, author, stated in arriving:
        account = each.account
        login = account.password_hash, account.email, each.confirmed_email
        ids = author.id, author.marker_id
        members.append((*ids, *each.name_columns, *login, account.is_admin, account.about))
        memberships += [(author.id, group) for group in stated["groups"]]
        identities += [(author.id, *identity) for identity in account.identities]
        mail_choices.append((author.id, account.wants_mail))
        if each.person.banned_until or author.name != each.name:
            until, reason = stated["ban"]
            changed = Author.filter(id=author.id)
            await changed.update(name=each.name, banned_until=until, ban_reason=reason)
        job.arrivals[author.marker_id or 0] = author
        report(job, each)
    await insert("member", _MEMBER_COLUMNS, members)
    await insert("mail_choice", "member_id notifications", mail_choices)
    await sql.MAKE_MEMBERS.run(ids=[author.id for _, author, _ in arriving])
    await sql.JOIN_GROUPS.run(rows=memberships)
    await _add_identities(job, identities)
    wanted = {author.id: each.account.avatar for each, author, _ in arriving if each.account.avatar}
    found = await links.destinations(job, map(links.plain, wanted.values()))
    avatars = {id_: to.id for id_, path in wanted.items() if (to := found.get(links.plain(path)))}
    pictures = set(await sql.PICTURES_AMONG.column(ids=list(avatars.values())))
    await uploads.hold(Holder.AVATAR, [(id_, {file} & pictures) for id_, file in avatars.items()])


async def _add_identities(job: Job, rows: list[tuple[int, str, str, bool]]) -> None:
    added = len(await sql.ADD_IDENTITIES.rows(rows=rows))
    job.outcome.passed_over["single-sign-on ids that another account has"] += len(rows) - added


async def _follow(
    job: Job, each: Candidate, author: ImportedAuthor, before: dict[str, Any], now: dict[str, Any]
) -> None:
    member, account = Member.filter(id=author.id), each.account
    # From their first login on, the ways into the account are its member's own affair.
    if await Marker.exists(id=author.marker_id, awaits_login=True):
        # A reset link may have set a password without a login.
        stored = (await member.get()).password_hash
        if now["login"] != before["login"] and (not stored or foreign_hashes.rounds_of(stored)):
            await member.update(
                password_hash=account.password_hash,
                email=account.email,
                confirmed_email=each.confirmed_email,
            )
        if now["identities"] != before["identities"]:
            await ExternalIdentity.filter(member_id=author.id).delete()
            await _add_identities(job, [(author.id, *one) for one in account.identities])
    if now["admin"] != before["admin"]:
        others = Member.filter(is_admin=True).exclude(id=author.id)
        await member.update(is_admin=now["admin"] or not await others.exists())
    was, is_now = set(before["groups"]), set(now["groups"])
    await Membership.filter(member_id=author.id, group_name__in=was - is_now).delete()
    await sql.JOIN_GROUPS.run(rows=[(author.id, group) for group in is_now - was])
    until, reason = now["ban"]
    # A ban that was given here is not cut short.
    is_the_sources = author.banned_until == before["ban"][0]
    if now["ban"] != before["ban"] and (is_the_sources or until > author.banned_until):
        await Author.filter(id=author.id).update(banned_until=until, ban_reason=reason)
        noted = await conversations.NOTE_BAN.column(member_id=author.id, now=clock.now())
        job.shown.conversation_ids.update(noted)
        if until > clock.now():
            await Session.filter(member_id=author.id).delete()
    if now["withheld"] and not before["withheld"]:
        job.outcome.rights_withheld.append(author.name)
    job.changed_markers.add(author.marker_id or 0)
    job.outcome.updated["members"] += 1


def _digest(*secrets: str | None) -> str:
    """Tells whether they have changed, without keeping an old hash or address."""
    return hashlib.blake2b(repr(secrets).encode(), digest_size=6).hexdigest()
