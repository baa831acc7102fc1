import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.operations.support import eventually
from tests.support.docs import code_blocks
from tests.support.people import Site, failure
from tests.support.processes import ROOT, Server

TOKEN = "a token for the metrics"
WITH_TOKEN = {"READMARK_METRICS_TOKEN": TOKEN}


async def get(site, path, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    async with site.http.get(site.url + path, headers=headers) as response:
        assert "Set-Cookie" not in response.headers
        return response.status, await response.text()


async def scrape(site):
    status, text = await get(site, "/metrics", TOKEN)
    assert status == 200
    return list(text_string_to_metric_families(text))


def values(families, name, **labels):
    samples = (sample for family in families for sample in family.samples)
    return [s.value for s in samples if s.name == name and labels.items() <= s.labels.items()]


async def test_a_working_server_is_alive_and_ready(site):
    with site.statements() as statements:
        assert await get(site, "/healthz") == (200, '{"status": "ok"}')
    assert statements.count == 0
    [documented] = code_blocks("operations.md", "json")[:1]
    assert await get(site, "/readyz") == (200, documented.strip())


async def test_metrics_are_off_without_a_token(site):
    for token in None, "None", TOKEN:
        assert (await get(site, "/metrics", token))[0] == 404


@pytest.mark.parametrize("settings", [WITH_TOKEN])
async def test_metrics_take_their_own_token_and_no_other(site, admin):
    for token in None, TOKEN[:-1], TOKEN + "s", "ünïcode", admin.token:
        status, text = await get(site, "/metrics", token)
        assert (status, "readmark_" in text) == (401, False)


@pytest.mark.parametrize("settings", [WITH_TOKEN])
async def test_metrics_count_what_happens(site):
    member = await site.member("Ann")
    await member.new_topics()
    await failure(member.create_forum())
    async with await member.subscribe() as stream:
        await stream.next()
        found = await scrape(site)
    assert values(found, "readmark_operation_seconds_count") == [3]
    assert values(found, "readmark_operation_seconds_bucket", le="+Inf") == [3]
    assert values(found, "readmark_errors_total", code="FORBIDDEN") == [1]
    assert values(found, "readmark_listeners") == values(found, "readmark_connections") == [1]
    assert values(found, "readmark_count_cache_total", result="miss") == [1]
    assert values(found, "readmark_statements_total")[0] > 3
    manual = (ROOT / "docs/operations.md").read_text()
    assert [f.name for f in found if "readmark" in f.name and f"`{f.name}" not in manual] == []


async def test_one_scrape_has_every_worker_of_that_server(cluster_environment):
    with Server(cluster_environment | WITH_TOKEN, "--workers", "2") as server:
        async with Site(server.url) as site:
            for _ in range(5):
                await site.guest()

            async def has_all():
                counts = values(await scrape(site), "readmark_operation_seconds_count")
                return len(counts) == 2 and sum(counts) == 5

            await eventually(has_all)
        assert server.stop() == 0
