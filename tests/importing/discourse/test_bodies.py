"""What was typed in Discourse shows the same here."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readmark.core.markup import to_html
from readmark.importers.discourse import bodies
from readmark.importers.discourse.bodies import Text

# A pair that Discourse's own tests give.
SHA1, SHORT = "bda2c513e1da04f7b4e99230851ea2aafeb8cc4e", "r3AYqESanERjladb4vBB7VsMBm6"
FILE, OLD = f"/uploads/short-url/{SHORT}.png", "https://old.example.org"


def converted(raw, **more):
    return bodies.to_markdown(OLD, Text(raw, uploads={SHA1: FILE}, **more))


QUOTES = [
    (
        '[quote="ada, post:3, topic:12, full:true"]\nOne\n\nTwo\n[/quote]\nSo?',
        "> [ada wrote:](/t/12/3)\n>\n> One\n>\n> Two\n\nSo?",
    ),
    (
        '[quote="Ada, the First, post:1, topic:12, username:ada"]\nOne\n[/quote]',
        "> [Ada, the First wrote:](/t/12)\n>\n> One",
    ),
    ("[QUOTE=_ada_]One[/QUOTE]", "> \\_ada\\_ wrote:\n>\n> One"),
    ("[quote]\n[quote]\nIn\n[/quote]\nOut\n[/quote]", "> > In\n>\n> Out"),
    ("[quote]\n```\n[/quote] :smile:\n```\n[/quote]", "> ```\n> [/quote] :smile:\n> ```"),
    ("[quote]Never closed", "[quote]Never closed"),
    ("<blockquote>One</blockquote>", "> One"),
]
UPLOADS = [
    (f"![cat|690x388, 50%](upload://{SHORT}.png)", f"![cat]({FILE})"),
    (f"[a [1].pdf|attachment](upload://{SHORT}.pdf) (1 KB)", f"[a [1].pdf]({FILE}) (1 KB)"),
    (f"![film|video](upload://{SHORT}.mp4)", f"[film]({FILE})"),
    (f'<img src="/uploads/default/original/2X/d/{SHA1}.png" width="9" alt="a">', f"![a]({FILE})"),
    (f"![](//cdn.example.org/optimized/2X/d/{SHA1}_2_690x388.png)", f"![]({FILE})"),
    (f"{OLD}/uploads/default/original/1X/{SHA1}.png", f"![]({FILE})"),
    (f"[img]upload://{SHORT}.png[/img]", f"![]({FILE})"),
    (f"![cat|9x9][1]\n\n[1]: upload://{SHORT}.png", f"![cat]({FILE})"),
    ("![gone|9x9](upload://abc.png) [gone|attachment](upload://abc.pdf)", "\\[gone\\] gone"),
]
EMOJI = [
    (":slight_smile: :+1:t3: :heart::tada:", "🙂 👍🏼 ❤️🎉"),
    (":roll_eyes: :united_states: :sun_behind_small_cloud:", "🙄 🇺🇸 🌤️"),
    (":our_own: at 10:100:30", None),
    ("https://example.org/:smile:/@ada", None),
]
LINKS = [
    ("Hi @Ada_B. ada@example.org", "Hi [@Ada_B](/u/ada_b). ada@example.org"),
    ("Hi!@ada", "Hi\\![@ada](/u/ada)"),
    ("[ask @ada](https://example.org)", None),
    (f"[there]({OLD}/t/a-topic/12/3?u=ada)", "[there](/t/12/3)"),
    ("[there](/t/12/1) [c](/c/a/b/7/l/latest)", "[there](/t/12) [c](/c/7)"),
    (f"See {OLD}/t/a/12.", f"See [{OLD}/t/a/12](/t/12)."),
    (f"[there][1]\n\n[1]: {OLD}/t/a/12", "[there](/t/12)"),
    ("[there](https://other.example.org/t/a/12)", None),
    ("[url=https://example.org/a b]there[/url]", "[there](https://example.org/a%20b)"),
    (
        '<a href="https://example.org/?a=1&amp;b"><b>x</b></a>',
        "[**x**](https://example.org/?a=1&b)",
    ),
]
BLOCKS = [
    ('[details="More :tada:"]\nText\n[/details]', "**More 🎉**\n\nText"),
    ("<details><summary>More</summary>Text</details>", "**More**\n\nText"),
    ("[poll type=regular]\n* Tea\n* Coffee\n[/poll]", "**Poll**\n\n* Tea\n* Coffee"),
    ("[poll type=number min=1 max=5]\n[/poll]", "**Poll**\n\nA number from 1 to 5"),
    ('[date=2024-05-06 time=10:00:00 timezone="UTC"]', "2024-05-06 10:00:00 (UTC)"),
    ("[b]a [/b][i]b[/i] [u]c[/u] [s]d[/s] [spoiler]e[/spoiler]", "**a** *b* c ~~d~~ e"),
    ("[list]\n[*]a\n[*]b\n[/list]", "- a\n- b"),
    ("[code]\n[b]a[/b]\n[/code]", "```\n[b]a[/b]\n```"),
    ("<kbd>Ctrl</kbd> 10<sup>3</sup> a<br>b<!-- unseen -->", "`Ctrl` 10³ a\nb"),
    ("<h2>Title</h2><div align=center>Text</div>", "## Title\n\nText"),
    ("<div>\n    <b>No code</b>\n</div>", "**No code**"),
    ("<ul><li>a<ul><li>@ada</li></ul></li></ul>", "- a\n  * [@ada](/u/ada)"),
    ("<table><tr><th>a</th></tr><tr><td>b</td></tr></table>", "| a |\n| --- |\n| b |"),
    ("<pre><code>a &lt; :smile:</code></pre>", "```\na < :smile:\n```"),
    ('<iframe src="https://e.org/v"></iframe>', "[https://e.org/v](https://e.org/v)"),
    ("Note[^1]\n\n[^1]: Short", "Note[^1]\n\n\\[^1]: Short"),
    ("a[i] is a List<String>, and 1 < 2 > 0", None),
    ("- [ ] a\n- [x] b\n\n[] c [X] d", "- ☐ a\n- ☑ b\n\n☐ c ☑ d"),
    ("a[x] int[] \\[x] [x](https://e.org) [a][x] [x][a]\n\n[x]: https://e.org", None),
    ("- a\n\n    :smile:", "- a\n\n    😄"),
]


@pytest.mark.parametrize(("raw", "expected"), QUOTES + UPLOADS + EMOJI + LINKS + BLOCKS)
def test_discourses_markup_becomes_markdown(raw, expected):
    assert converted(raw) == (expected or raw)


@pytest.mark.parametrize(
    "code",
    [
        "`{}`",
        "`` ` {} ``",
        "```text\n{}\n```",
        "~~~\n{}\n~~~",
        "````\n```\n{}\n````",
        "> ```\n> {}\n> ```",
        "- a\n\n    ```\n    {}\n    ```",
        "Text\n\n    {}",
        "    {}",
        "```\n{}",
    ],
)
def test_nothing_in_code_is_touched(code):
    raw = code.format(
        f":smile: [x] @ada [b]a[/b] <b>a</b> ![a|1x1](upload://{SHORT}.png) {OLD}/t/a/1"
    )
    assert converted(raw) == raw
    assert converted(f"{raw}\n\n:smile:").endswith(":smile:" if code == "```\n{}" else "😄")


def test_a_poll_shows_the_votes_that_everyone_saw():
    poll = "[poll name=drinks]\n* Tea\n* Coffee\n[/poll]"
    assert converted(poll, votes={"drinks": [1, 2]}).endswith("Tea (1 vote)\n* Coffee (2 votes)")


def test_a_post_that_is_html_is_not_read_as_markdown():
    assert converted("<p>*a* <em>b</em></p>", is_html=True) == "\\*a\\* *b*"


def test_a_site_in_a_subfolder_knows_its_own_links():
    raw = "[a](https://example.org/forum/t/a/1) [b](https://example.org/t/a/1)"
    assert bodies.to_markdown("https://example.org/forum", raw) == (
        "[a](/t/1) [b](https://example.org/t/a/1)"
    )


_PIECES = """[quote] [/quote] [quote="a,post:², [b] [/b] [url= [/url] [img] [/img] [poll] [/poll]
    [*] [list] [/list] [date=2024-01 <a href= </a> <ul> </ul> <li> </li> <pre> </pre> <img src= <br>
    ` ``` [ ] ( ) ]( ![ > < ! " : @a :smile: upload://a http://[ /t/1/ [1]: [1] <script>
    javascript:a"""


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*_PIECES.split(), "\n", "\n\n", " ", "    "]), max_size=30))
def test_any_mixture_of_markup_converts_to_something_harmless(pieces):
    markdown = converted("".join(pieces))
    assert "\0" not in markdown
    assert "<script" not in to_html(markdown)
    assert 'href="javascript' not in to_html(markdown)
