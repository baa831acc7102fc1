"""The server's HTML against the query that gives the same posts, and the sitemaps."""

import re
from itertools import cycle

from benchmarks import dataset
from benchmarks.load import Work, compare
from benchmarks.report import Report
from benchmarks.requests import THREAD, call
from benchmarks.stage import Forum, Stage
from readmark.gql.ids import global_id


async def measure(stage: Stage, report: Report, forum: Forum) -> None:
    target, count = forum.target, stage.size.requests // 2
    member, queries, paths = forum.data.active_members[0], [], []
    for topic in forum.data.long_topics[:count]:
        queries.append(call(member, THREAD, id=global_id("Topic", topic), first=30))
        async with target.http.get(f"{target.url}/topics/{topic}") as found:
            paths.append(found.url.raw_path)

    def getting(paths: list[str]) -> Work:
        return Work(target, cycle([(member, path) for path in paths]).__next__)

    index = (await target.send(member, "/sitemap.xml")).decode()
    parts = re.findall(r"/sitemap-topics-\d+\.xml", index)
    query, page = Work(target, cycle(queries).__next__), getting(paths)
    sitemap, part, feed = map(getting, (["/sitemap.xml"], parts, ["/feed.atom"]))
    await compare([query, page], count)
    await compare([sitemap, part, feed], max(2, count // 10))
    report.works |= {
        f"a topic of {dataset.POSTS_PER_TOPIC} or more posts, by GraphQL": query,
        "the same, as a page": page,
        "the sitemap's index": sitemap,
        "a part of the sitemap": part,
        "the site's feed": feed,
    }
    ours, base = (one.cpu + one.database_cpu for one in (page, query))
    report.ratio("A topic's page: CPU of server and database against its query", ours, base, 2)
    slowest = max(sitemap.median, part.median)
    report.at_most("The sitemap: latency of its index or of a part", slowest, 100, " ms")
