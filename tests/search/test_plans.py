"""Without its index, PostgreSQL splits every post into words again, for each rank."""

import pytest

from readmark.models.database import Sql, transaction
from readmark.models.sql.pages import Window
from readmark.services.base import identify
from readmark.services.base.visitor import Client
from readmark.services.search import finding
from readmark.services.search.query import parse

LOOK_UPS = Sql("SELECT pg_stat_get_xact_numscans(CAST('search_index' AS regclass))")


@pytest.mark.parametrize("databases", ["postgres"], indirect=True)
async def test_even_a_small_forum_is_searched_through_the_index(site, admin, forum):
    for _ in range(5):
        await admin.create_topic(forum, body="sea otters")
    visitor = await identify.first_visit(site.runtime, Client())
    async with transaction():
        await Sql("ANALYZE").run()
        for query in "otter", "ott*", "sea ott*", '"sea otters"':
            for order in finding.Order:
                before = await LOOK_UPS.value()
                hits = await finding.find(visitor, parse(query, "en"), Window(20), order=order)
                assert (len(hits), await LOOK_UPS.value() > before) == (5, True), (query, order)
