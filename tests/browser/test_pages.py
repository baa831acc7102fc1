"""How the built files are served and packaged. None of this needs a browser."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from readmark.server.pages import built
from tests.support.local import serve_locally
from tests.support.people import BROWSER, Site
from tests.support.processes import ROOT, Server
from tests.support.programs import Postgres

AS_A_BROWSER = {"Accept": "text/html", "User-Agent": BROWSER}


@pytest.fixture
async def site(environment):
    async with serve_locally(environment) as running:
        yield running


@pytest.mark.parametrize("path", ["/", "/topics/VG9waWM6MQ", "/graphql"])
async def test_a_page_gives_a_cookie_and_a_strict_policy(built_client, site, path):
    response = await site.http.get(site.url + path, headers=AS_A_BROWSER)
    policy = response.headers["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self';" in policy
    assert "unsafe" not in policy
    assert response.cookies["readmark"]["httponly"]
    assert '<script type="module"' in await response.text()


@pytest.mark.parametrize("path", ["/favicon.png", "/assets/gone.js", "/assets/..%2Findex.html"])
async def test_what_is_no_page_and_no_built_file_is_not_found(site, path):
    assert (await site.http.get(site.url + path)).status == 404


async def test_without_a_build_the_api_runs_and_the_page_says_what_is_missing(
    site, monkeypatch, tmp_path
):
    monkeypatch.setattr(built, "STATIC", tmp_path)
    assert "Node.js" in await (await site.http.get(site.url)).text()
    assert await (await site.guest()).viewer("isTracked") == {"isTracked": True}


@pytest.mark.parametrize("has_node", [True, False])
def test_a_wheel_holds_the_client_where_node_can_build_it(built_client, tmp_path, has_node):
    # A copy, because the build empties the folder that other tests are serving.
    source = tmp_path / "source"
    generated = shutil.ignore_patterns("node_modules", "static", "__pycache__")
    for folder in ("readmark", "client", "web"):
        shutil.copytree(ROOT / folder, source / folder, ignore=generated)
    for name in ("pyproject.toml", "hatch.toml", "hatch_build.py", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, source)
    (source / "web/node_modules").symlink_to(ROOT / "web/node_modules")
    os.utime(source / "web/package-lock.json", (0, 0))  # So the modules count as installed.

    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "--target", "wheel"],
        cwd=source,
        env=os.environ if has_node else {"PATH": str(tmp_path)},
        check=True,
    )

    names = zipfile.ZipFile(next(source.glob("dist/*.whl"))).namelist()
    assert "readmark/app.py" in names
    for page in ("index.html", "graphiql.html", "licenses.md"):
        assert (f"readmark/static/{page}" in names) == has_node


async def test_a_page_loads_while_the_database_is_down(built_client, postgres):
    with Postgres() as own, Server({"READMARK_DATABASE_URL": own.create_database()}) as server:
        async with Site(server.url) as site:
            cookie = {"Cookie": f"readmark={(await site.member('Ada')).token}"}
            own.kill()
            # A crawler must not take a page without its content for the page.
            for path, status in ("/", 503), ("/search", 200):
                response = await site.http.get(site.url + path, headers=AS_A_BROWSER | cookie)
                assert (response.status, dict(response.cookies)) == (status, {})
                assert '<script type="module"' in await response.text()
