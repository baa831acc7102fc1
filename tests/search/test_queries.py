"""Forms, prefixes, phrases and exclusions, beyond the manual's examples."""

from tests.search.support import found, ids, page
from tests.support.people import failure


async def check(admin, forum, cases):
    """Takes bodies, each with the queries that find it and no other."""
    posts = {body: await admin.create_topic(forum, "Sample", body) for body in cases}
    for body, queries in cases.items():
        for query in queries:
            assert await found(admin, query) == [posts[body].id], query


async def test_an_exact_form_ranks_before_any_other(admin, forum):
    exact = await admin.create_topic(forum, "Sample", "One printer")
    titled = await admin.create_topic(forum, "Printers", "Look")
    other = await admin.create_topic(forum, "Sample", "printers " * 5)
    assert await found(admin, "printer") == ids(exact, titled, other)
    assert await found(admin, "printers") == ids(titled, other, exact)
    assert await found(admin, '"printer"') == ids(exact)


async def test_names_with_signs_are_words_of_their_own(admin, forum):
    cases = {
        "I like C++17.": ["c++", "C++17", "С++", "Ｃ＋＋", '"like C++"', "like -C -C#"],
        "I like C#, 用F♯写": ["c#", "C♯", "f#", "like -c++ -c"],
        "I like vitamin C": ["c", "like -C++ -C#"],
        "Notepad++ and page#top": ["notepad", "notepad++", "page top"],
    }
    await check(admin, forum, cases)


async def test_chinese_takes_phrases_and_exclusions(admin, forum):
    cases = {
        "我们喜欢数据库系统": ["“数据库”", "我们「数据库系统」", "我们 -根据", "数据库系*"],
        "我们的数据，根据库存": ["我们 -数据库", '我们 -"数据库"', "我们 －喜", "根据"],
    }
    await check(admin, forum, cases)


async def test_signs_are_operators_only_where_people_mean_them(admin, forum):
    cases = {
        'A 27" or 24" screen by e-mail': ['24" or 27"', "by-mail", "screen - mail", "27*24"],
        "The mail has an e": ["mail -e-mail", "mail −screen", 'mail -"by e"', '"mail has'],
    }
    await check(admin, forum, cases)


async def test_a_phrase_does_not_run_between_title_and_text(admin, forum):
    post = await admin.create_topic(forum, "Little otters", "Rivers flowing")
    for query in '"otters rivers"', '"flowing little"':
        assert await found(admin, query) == []
    assert await found(admin, '"little otters" "rivers flowing"') == ids(post)


async def test_costly_queries_are_refused_with_their_reason(admin):
    for query, reason in (
        ('-red -"white wine"', "ONLY_EXCLUSIONS"),
        ("pr*", "PREFIX_TOO_SHORT"),
        ("wine -r*", "PREFIX_TOO_SHORT"),
        ("one* two* six* -ten*", "TOO_MANY_PREFIXES"),
    ):
        error = await failure(found(admin, query))
        assert (error.field, error.extensions["reason"]) == ("query", reason)


async def test_a_cursor_serves_one_order(admin, forum):
    await admin.create_topic(forum, body="otter")
    orders = {"RELEVANCE", "NEWEST", "OLDEST"}
    for order in orders:
        after = (await page(admin, "otter", orderBy=order))["pageInfo"]["endCursor"]
        for other in orders - {order}:
            error = await failure(found(admin, "otter", orderBy=other, after=after))
            assert error.extensions["reason"] == "BAD_CURSOR"


async def test_snippets_mark_what_was_found_however_far_in(admin, forum):
    cases = [
        ("happy установка", "Happiness с установкой", "[Happiness] с [установкой]"),
        ("print*", "Printing, not blueprints", "[Printing], not blueprints"),
        ('"red wine" -beer', "Red or red, wine", "Red or [red, wine]"),
        ("C++", "C, C# and C++", "C, C# and [C++]"),
    ]
    for query, body, marked in cases:
        await admin.create_topic(forum, body="white wine in a red cup " * 500 + body)
        [hit] = (await page(admin, query))["nodes"]
        assert hit["snippetHtml"].replace("<mark>", "[").replace("</mark>", "]").endswith(marked)
        assert hit["snippetHtml"].count("<mark>") == marked.count("[")
