"""The site's name, colour and rules."""

import itertools
import re

import pytest

from readmark.core import accent
from tests.site.support import logged, reason_of, set_registration
from tests.support.docs import code_blocks
from tests.support.people import failure
from tests.support.processes import ROOT


async def test_an_admin_changes_what_they_name_and_everyone_sees_it(site, admin):
    guest = await site.guest()
    async with await guest.subscribe() as stream:
        await stream.result()
        await admin.mutate("updateSite", name=" Seed  swap ", rules="Be **kind** <b>")
        assert (await stream.result())["data"]["changes"]["reset"]
    for _ in range(2):
        await admin.mutate("updateSite", description="Gardens", accentColor="#FFEE00")
    with site.statements() as counted:
        shown = await guest.query("{ site { name description rulesHtml accent { color } } }")
    assert counted.count == 1
    assert shown["site"] == {
        "name": "Seed swap",
        "description": "Gardens",
        "rulesHtml": "<p>Be <strong>kind</strong> &lt;b&gt;</p>\n",
        "accent": {"color": "#ffee00"},
    }
    assert await logged(admin) == [
        ("updateSite", "name: Seed swap; rules"),
        ("updateSite", "description; accent color: #ffee00"),
    ]


@pytest.mark.parametrize("settings", [{}])
async def test_a_bad_setting_is_refused_by_its_field(admin):
    for field, value in [
        ("name", " "),
        ("name", "=?utf-8?q?a=0Ab?="),
        ("name", "x" * 41),
        ("accentColor", "red; display: none"),
        ("newcomerLinksPerPost", -1),
    ]:
        assert (await failure(admin.mutate("updateSite", **{field: value}))).field == field
    refused = set_registration(admin, "CONFIRMED_ADDRESS")
    assert await reason_of(refused) == "REGISTRATION_NEEDS_MAIL"
    assert await logged(admin) == []


async def test_the_name_is_text_in_pages_and_mails(site, admin, mailbox):
    await admin.mutate("updateSite", name='Zoë, <b> "{nonce}"')
    async with site.http.get(site.url) as response:
        assert "<title>Zoë, &lt;b&gt; &#34;{nonce}&#34;</title>" in await response.text()
    await site.visitor().register("Ann", email="ann@example.org")
    [mail] = await mailbox.take()
    assert mail["Subject"] == 'Confirm your address at Zoë, <b> "{nonce}"'


async def test_a_site_says_whether_it_has_an_admin(site):
    guest = await site.guest()
    assert await guest.query("{ site { hasAdmin } }") == {"site": {"hasAdmin": False}}
    await site.admin()
    assert await guest.query("{ site { hasAdmin } }") == {"site": {"hasAdmin": True}}


def contrast(*colors):
    def luminance(color):
        parts = [int(color[at : at + 2], 16) / 255 for at in (1, 3, 5)]
        linear = [p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    darker, lighter = sorted(map(luminance, colors))
    return (lighter + 0.05) / (darker + 0.05)


def test_any_accent_is_readable_on_the_web_clients_backgrounds():
    sheet = (ROOT / "web/src/styles/base.css").read_text()
    backgrounds = re.findall(r"--(?:page|card|sunken|hover): light-dark\((#\w+), (#\w+)\)", sheet)
    assert len(backgrounds) == 4
    for parts in itertools.product(["00", "55", "aa", "ff"], repeat=3):
        for is_dark in False, True:
            text, soft, fill = accent.shades("#" + "".join(parts), is_dark=is_dark)
            behind = [soft, *(pair[is_dark] for pair in backgrounds)]
            assert min(contrast(text, each) for each in behind) >= 4.5
            assert contrast(fill, "#ffffff") >= 4.5


@pytest.mark.parametrize("page", ["site.md", "api-keys.md"])
async def test_the_manuals_examples_run(site, admin, page):
    member, examples = await site.member("Ann"), code_blocks(page, "graphql")
    assert examples
    for example in examples:
        await admin.query(example, **({"member": member.id} if "$member" in example else {}))
