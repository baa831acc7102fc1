"""`readmark serve`, as an operator meets it."""

import asyncio
import resource
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.people import Site
from tests.support.processes import ROOT, Server, run_readmark
from tests.support.programs import children_running, free_port, is_alive, is_listening, wait_for


@pytest.fixture
def empty(tmp_path):
    return {"READMARK_DATA_DIR": str(tmp_path)}


def refusal(environment, *arguments):
    result = run_readmark(environment, "serve", "--port", "0", *arguments)
    assert result.returncode == 1
    [line] = (result.stdout + result.stderr).splitlines()
    return line


def workers_of(server):
    return children_running("--multiprocessing-fork", server.process.pid)


def test_a_wrong_setting_is_named(empty):
    assert "READMARK_TRACKING_PERIOD" in refusal(empty | {"READMARK_TRACKING_PERIOD": "soon"})


def test_a_port_in_use_is_named(empty):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"127.0.0.1:{port}: Address already in use." in refusal(empty, "--port", port)


@pytest.mark.parametrize("workers", [1, 2])
def test_an_unreachable_database_is_named_without_its_password(empty, workers):
    place = f"127.0.0.1:{free_port()}"
    stores = {
        "READMARK_DATABASE_URL": f"postgres://forum:sesame@{place}/forum",
        "READMARK_REDIS_URL": f"redis://{place}",
    }
    line = refusal(empty | stores, "--workers", workers)
    assert place in line
    assert "sesame" not in line


def test_several_workers_are_refused_without_postgresql_and_redis(empty):
    assert "Set READMARK_DATABASE_URL and READMARK_REDIS_URL," in refusal(empty, "--workers", 2)
    database = {"READMARK_DATABASE_URL": f"postgres://127.0.0.1:{free_port()}/forum"}
    assert "Set READMARK_REDIS_URL," in refusal(empty | database, "--workers", 2)


async def test_a_server_starts_without_its_redis_and_says_so_once(empty):
    with Server(empty | {"READMARK_REDIS_URL": f"redis://127.0.0.1:{free_port()}"}) as server:
        async with Site(server.url) as site:
            assert await (await site.member("Ann")).new_topics() == []
        wait_for(lambda: "Redis is unreachable" in server.output, "the warning")
        assert server.stop() == 0
        assert server.output.count("Redis is unreachable, so events") == 1
        assert "Traceback" not in server.output


async def test_it_listens_on_ipv6_and_ends_quietly_on_ctrl_c(empty):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        assert "Cannot listen on [::1]:0" in refusal(empty, "--host", "::1")
        return
    with Server(empty, "--host", "::1") as server:
        url = f"http://[::1]:{server.port}"
        assert f"{url}/graphql" in server.output
        async with Site(url) as site:
            assert await (await site.guest()).new_topics() == []
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(60) == 0
        assert "Traceback" not in server.output


def test_the_open_files_limit_is_raised(empty):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (512, hard))
    try:
        with Server(empty) as server:
            raised, _ = resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
    assert raised >= min(hard, 20_000)


async def test_the_demo_stays_apart_from_real_data_and_keeps_posting(empty):
    real = {"READMARK_DATABASE_URL": f"postgres://127.0.0.1:{free_port()}/real"}
    with Server(empty | real | {"READMARK_REDIS_URL": "not even a URL"}, "--demo") as server:
        async with Site(server.url) as site:
            guest = await site.guest()
            assert (await guest.query("{ forums { id } }"))["forums"]
            async with await guest.subscribe() as stream, asyncio.timeout(120):
                while not (await stream.next(120))["topics"]:
                    pass
        assert server.stop() == 0
    assert [path.name for path in Path(empty["READMARK_DATA_DIR"]).iterdir()] == ["demo"]


def test_help_does_not_load_the_server():
    command = [sys.executable, "-X", "importtime", "-m", "readmark", "--help"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"aiohttp", "strawberry", "graphql"}


async def test_a_dead_worker_is_replaced_and_sigterm_ends_them_all(cluster_environment):
    with Server(cluster_environment, "--workers", "2") as server:
        first = workers_of(server)
        assert len(first) == 2
        for worker in first:
            worker.kill()
        wait_for(lambda: len(set(workers_of(server)) - set(first)) == 2, "two new workers")
        async with Site(server.url) as site:
            assert await (await site.guest()).new_topics() == []
        second = workers_of(server)
        assert server.stop() == 0
        assert not any(map(is_alive, second))
        assert server.output.count("GraphiQL is at") == 1
        assert "Traceback" not in server.output


def test_workers_end_when_their_parent_is_killed(cluster_environment):
    with Server(cluster_environment, "--workers", "2") as server:
        workers = workers_of(server)
        try:
            server.process.kill()
            wait_for(lambda: not any(map(is_alive, workers)), "the workers to end")
        finally:
            for worker in filter(is_alive, workers):
                worker.kill()
        assert len(workers) == 2
        assert not is_listening(server.port)
        assert "Traceback" not in server.output
