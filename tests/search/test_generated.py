import random

from readmark.services.search import finding, shortlist
from tests.search import model
from tests.search.support import all_pages
from tests.support.local import serve_locally


async def test_both_databases_find_what_the_model_does_in_its_order(
    sqlite_databases, postgres_databases, monkeypatch
):
    monkeypatch.setattr(finding, "_REACHES", (8, 30, None))
    # So that some prefixes are checked on a shortlist, and others are left to the index.
    monkeypatch.setattr(shortlist, "_MOST_POSTS", 25)
    monkeypatch.setattr(shortlist, "_MOST_WORK", 10_000)
    answers, ranks = [], set()
    for databases in sqlite_databases, postgres_databases:
        chance = random.Random(1)
        answers.append([])
        with databases.migrated() as environment:
            async with serve_locally(environment) as site:
                admin = await site.admin()
                posts = await model.write_posts(chance, site, admin, 80)
                for _ in range(150):
                    parts, text, options = model.some_query(chance, posts)
                    hits = model.expected(posts, parts, **options)
                    seen = await all_pages(admin, text, first=chance.choice([5, 40]), **options)
                    assert seen == [post.id for _, post in hits], (text, options)
                    ranks.update(rank for rank, _ in hits)
                    answers[-1].append(seen)
    assert answers[0] == answers[1]
    assert ranks == set(range(1, 9))
