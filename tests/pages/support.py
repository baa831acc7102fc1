import json
from typing import NamedTuple

from bs4 import BeautifulSoup
from yarl import URL

from tests.support.addresses import number
from tests.support.people import BROWSER

CRAWLER = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"


class Got(NamedTuple):
    status: int
    headers: dict
    text: str

    def all(self, selector, attribute=None):
        found = BeautifulSoup(self.text, "lxml").select(selector)
        return [tag[attribute] if attribute else tag.get_text().strip() for tag in found]

    def one(self, selector, attribute=None):
        [found] = self.all(selector, attribute)
        return found

    @property
    def posting(self):
        return json.loads(self.one("script[type='application/ld+json']"))


async def get(site, path, person=None, **headers):
    """As a crawler, or as a person's browser. It follows no redirect."""
    browser = person and {"User-Agent": BROWSER, "Cookie": f"readmark={person.token}"}
    headers = (browser or {"User-Agent": CRAWLER}) | headers
    url = URL(site.url + path.removeprefix(site.url), encoded=True)
    async with site.http.get(url, headers=headers, allow_redirects=False) as response:
        return Got(response.status, response.headers, await response.text())


async def moved_to(site, path):
    got = await get(site, path)
    assert got.status == 301
    return got.headers["Location"]


def topic_path(post, slug="a-topic"):
    return f"/topics/{number(post.topic)}-{slug}"


def forum_path(forum, slug="general"):
    return f"/forums/{number(forum)}-{slug}"
