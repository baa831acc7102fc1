"""A host that vouches for its users, and a real OpenID Connect provider."""

import json
import re
import shutil
import subprocess
from contextlib import asynccontextmanager

import aiohttp
import pytest
from joserfc import jwk, jwt
from yarl import URL

from readmark.core import clock
from tests.support.node import node, printed
from tests.support.processes import ROOT

SECRET = "a secret of the host's, long enough"
HOST = {"READMARK_SSO_AUDIENCE": "forum", "READMARK_SSO_SECRET": SECRET}
CLIENT_SECRET = "with: signs+that/need% encoding"


def seconds(ahead=0):
    return clock.now() // clock.SECOND + ahead


def signed(key=SECRET, header=None, **claims):
    """A claim that is None is left out."""
    claims = {"sub": "7", "name": "Ada", "aud": "forum", "exp": seconds(300), **claims}
    header = header or {"alg": "HS256"}
    key = jwk.OctKey.import_key(key) if isinstance(key, str) else key
    given = {name: value for name, value in claims.items() if value is not None}
    return jwt.encode(header, given, key, algorithms=[header["alg"]])


def log_in(person, token=None, **claims):
    return person._session("logInWithJwt", jwt=token or signed(**claims))


def provider_settings(port, forum_url):
    return {
        "READMARK_PUBLIC_URL": forum_url,
        "READMARK_OIDC_ISSUER": f"http://localhost:{port}",
        "READMARK_OIDC_CLIENT_ID": "forum",
        "READMARK_OIDC_CLIENT_SECRET": CLIENT_SECRET,
        "READMARK_OIDC_LABEL": "Acme",
        "READMARK_OIDC_STAFF_GROUP": "helpdesk",
    }


@pytest.fixture(scope="session")
def provider_project(tmp_path_factory):
    if shutil.which("npm") is None:
        pytest.skip("Node.js is not installed")
    folder = tmp_path_factory.mktemp("provider")
    for path in (ROOT / "tests/sso/provider").glob("*.js*"):
        shutil.copy(path, folder)
    install = ["npm", "ci", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"]
    subprocess.run(install, cwd=folder, check=True)
    return folder


class Provider:
    def __init__(self, process):
        self._process = process

    async def hang_at(self, path):
        """It answers no request whose path starts so. None ends that."""
        self._process.stdin.write(json.dumps(path).encode() + b"\n")
        await printed(self._process)


@asynccontextmanager
async def run_provider(project, port, forum_url):
    async with node(project, "provider.js", str(port), forum_url, CLIENT_SECRET) as process:
        await printed(process)
        yield Provider(process)


async def sign_in(person, login, intent="LOG_IN", password=None):
    """Returns the input for finishProviderLogin."""
    query = """mutation($input: StartProviderLoginInput!) {
        started: startProviderLogin(input: $input) { url key } }"""
    started = (await person.query(query, input={"intent": intent, "password": password}))["started"]
    url, form = URL(started["url"]), None
    async with aiohttp.ClientSession() as browser:
        while url.host == "localhost":
            method = "POST" if form else "GET"
            async with browser.request(method, url, data=form, allow_redirects=False) as page:
                if page.status == 200:
                    prompt = re.search(r'name="prompt" value="(\w+)"', await page.text())[1]
                    form = {"prompt": prompt, "login": login, "password": "any"}
                else:
                    url, form = url.join(URL(page.headers["Location"])), None
    return {"key": started["key"], "query": url.raw_query_string}
