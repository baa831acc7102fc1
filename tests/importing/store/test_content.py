import asyncio
from random import Random

import pytest
from PIL import Image

from readmark.core import markup
from readmark.importers.records import Group, Reaction
from readmark.importers.store import job, people, rendering
from readmark.services.base.site_settings import Registration
from tests.importing.store.old_site import ago, forums_of, inbox, posts_of, topics_of
from tests.operations.filling import contents
from tests.search.support import found, rebuild
from tests.support.people import failure
from tests.uploads.support import drawn, fetch, first_address, html_of, who_sees

SEARCH = '{ search(query: "hello") { nodes { id } } suggestMembers(prefix: "wri") { id } }'


@pytest.fixture
def filled(old, tmp_path):
    old.listed_groups.append(Group("g", "Crew"))
    old.person("Ada", watched_topics=["Hello"], ignored_people=["Writer"], groups=["g"])
    old.topic("Hello", 3, reactions=[Reaction("Ada", "❤️", ago(1))])
    for number in range(7):
        old.reply("Hello", f"Reply {number}", 2)
    old.reply("Hello", f"[notes]({old.file(tmp_path / 'notes.txt', b'Notes')})", 1)
    old.talk("Pair", [("Writer", "Psst")], Ada=0, Writer=1)
    old.read["Ada", "Hello"] = 2
    return old


async def test_a_dry_run_counts_what_would_come_and_a_second_run_adds_nothing(filled):
    before = await contents()
    foreseen = await filled.bring(dry_run=True)
    assert await contents() == before
    assert await filled.bring() == foreseen
    assert set(foreseen.added.values()) == {1, 2, 9}
    whole = await contents()
    foreseen = await filled.bring(dry_run=True)
    assert await filled.bring() == foreseen
    assert (foreseen.added, foreseen.updated, await contents()) == ({}, {}, whole)


async def test_nothing_shows_until_an_interrupted_import_has_gone_on_to_its_end(
    site, filled, admin
):
    def interrupt(step, *_):
        if step == "Storing messages":
            raise InterruptedError

    filled.site = filled.site._replace(registration=Registration.CLOSED)
    with pytest.raises(InterruptedError):
        await filled.bring(interrupt)
    await site.run_jobs()
    assert (await site.rows("post"), await forums_of(admin)) == (9, {})
    assert await admin.query(SEARCH) == {"search": {"nodes": []}, "suggestMembers": []}
    assert (await failure(site.log_in("Ada"))).code == "UNAUTHENTICATED"
    assert "topics" not in (await fetch(admin, "/sitemap.xml")).body.decode()
    assert (await fetch(admin, "/t/1")).status == 404
    await site.member("Still open")

    assert "posts" not in (await filled.bring()).added
    assert len(await posts_of(admin)) == 9
    assert len((await admin.query(SEARCH))["search"]["nodes"]) == 1
    assert await inbox(await site.log_in("Ada")) == [(["Psst"], 0)]
    assert (await failure(site.member("Too late"))).code == "FORBIDDEN"


async def test_two_imports_at_once_add_everything_once(site, filled):
    filled.files.clear()
    foreseen = await filled.bring(dry_run=True)
    first, second = await asyncio.gather(filled.bring(), filled.bring())
    assert first.added + second.added == foreseen.added
    assert [await site.rows(table) for table in ("post", "participant", "marker")] == [9, 2, 2]


async def test_workers_render_what_the_command_itself_would(site, filled, monkeypatch):
    monkeypatch.setattr(rendering, "_TEXTS_IN_PLACE", 1)
    monkeypatch.setattr(job, "BATCH", 2)
    filled.talks.clear()
    await filled.bring()
    bodies = list(await posts_of(await site.guest()))
    assert bodies[:8] == ["Hello", *(f"Reply {number}" for number in range(7))]


async def test_forums_are_no_more_open_than_they_were(site, old):
    old.site = old.site._replace(is_login_only=True, registration=Registration.INVITATION)
    old.forum("Unknown group", readers=["nobody has this key"])
    old.forum("Orphan", parent="gone")
    member = await site.member("Native")
    assert (await old.bring()).registration is Registration.INVITATION
    assert await forums_of(await site.guest()) == {}
    assert list(await forums_of(member)) == ["Lobby"]


async def test_registration_is_never_opened(site, old, admin):
    await admin.query("mutation { updateSite(input: { registration: CLOSED }) { __typename } }")
    old.site = old.site._replace(registration=Registration.INVITATION)
    assert (await old.bring()).registration is None
    assert await admin.query("{ site { registration } }") == {"site": {"registration": "CLOSED"}}


async def test_topics_keep_pins_and_locks_and_what_was_withdrawn_is_not_stored(site, old):
    old.topic("Rules", 400)
    old.change_topic("Rules", is_pinned=True, is_locked=True, title="Ru\0les\n")
    old.reply("Rules", "Whisper", 2, is_withdrawn=True)
    old.topic("Spam", 1, is_withdrawn=True)
    old.reply("Spam", "More spam", 1)
    await old.bring()
    [(title, topic)] = (await topics_of(await site.guest())).items()
    assert (title, topic["isPinned"], topic["isLocked"]) == ("Rules", True, True)
    assert await site.rows("post") == 1


async def test_files_are_checked_and_seen_only_with_what_holds_them(site, old, tmp_path):
    exif = Image.Exif()
    exif[0x010E] = "Taken at home"
    photo = old.file(tmp_path / "photo.jpg", drawn("JPEG", exif=exif))
    broken = old.file(tmp_path / "broken.png", drawn()[:60])
    old.forum("Private", readers=["members"])
    old.person("Ada", avatar=photo)
    old.topic("Photos", 1, forum="Private")
    old.change_post("Photos", text=f"![mine]({photo}) ![broken]({broken})")
    outcome = await old.bring()
    assert (outcome.added["uploads"], outcome.passed_over) == (1, {"files that are damaged": 1})
    ada, guest = await site.log_in("Ada"), await site.guest()
    [post] = (await posts_of(ada)).values()
    address = first_address(await html_of(ada, post)).partition("?")[0]
    assert await who_sees(address, ada=ada, guest=guest) == {"ada"}
    assert b"Taken at home" not in (await fetch(ada, address)).body
    assert await who_sees(photo, ada=ada, guest=guest) == {"ada"}
    assert (await ada.viewer("author { avatarUrl }"))["author"]["avatarUrl"].startswith(address)


def test_the_short_cut_for_plain_paragraphs_changes_no_html():
    pieces = [
        *["word", "Ünï 語", "a b.", " ", "\n", "\n\n", "\n\n", "\n\nx"] * 3,
        *"\"'!#:-=+.()|*_`>&<\\@\t\r\xa0\u2028\u3000\u200b\ufeff\u0345²",
        *["```", "~~~", "    ", "- ", "1. ", "---", "www.a.org", "http://a.org", "[a](/b)", "]:"],
    ]
    random = Random(1)
    for _ in range(4_000):
        body = "".join(random.choices(pieces, k=random.randint(1, 14)))
        assert markup.to_imported_html(body) == markup.to_html(body), repr(body)


async def test_a_language_that_is_set_during_an_import_finds_all_its_posts(
    site, old, admin, monkeypatch
):
    old.topic("Häuser", 1)
    add_people = people.add

    async def add_people_and_set_language(job):
        await add_people(job)
        await admin.mutate("updateSite", language="de")
        await rebuild()

    monkeypatch.setattr(people, "add", add_people_and_set_language)
    await old.bring()
    await rebuild()
    assert len(await found(admin, "Haus")) == 1


@pytest.mark.parametrize("databases", ["sqlite"], indirect=True)
async def test_a_dry_run_foretells_which_files_are_refused(old, tmp_path):
    contents = drawn("JPEG"), drawn("JPEG")[:-30], drawn()[:60], b"", b"Text"
    files = [old.file(tmp_path / str(number), each) for number, each in enumerate(contents)]
    old.topic("Files", 1)
    old.change_post("Files", text=" ".join(f"[file]({address})" for address in files))
    foreseen = await old.bring(dry_run=True)
    assert foreseen.passed_over == {"files that are damaged": 2, "files that are empty": 1}
    assert foreseen == await old.bring()
