import asyncio
import gc
import json
import logging

import pytest

from readmark.core.logs import JsonFormatter
from readmark.models.database import Sql, transaction
from readmark.models.tables.site import Job
from tests.operations.support import connected
from tests.support.docs import code_blocks
from tests.support.people import PASSWORD, Site, failure
from tests.support.processes import Server, run_readmark

PRIVATE = "confidential"
log = logging.getLogger("readmark.test")


@pytest.fixture
def logged(caplog):
    def lines():
        written = [JsonFormatter().format(record) for record in caplog.records]
        assert written
        assert not any(PRIVATE in line or "\n" in line for line in written), written
        return [json.loads(line) for line in written]

    return lines


def test_an_exception_is_logged_by_type_and_place_with_its_causes(logged):
    try:
        try:
            int(PRIVATE)
        except ValueError as error:
            error.add_note(PRIVATE)
            raise ExceptionGroup(PRIVATE, [KeyError(PRIVATE)]) from error
    except ExceptionGroup:
        log.exception("It failed")
    [line] = logged()
    assert (line["level"], line["message"]) == ("error", "It failed")
    assert [e["type"] for e in line["errors"]] == ["ExceptionGroup", "KeyError", "ValueError"]
    assert __file__ in line["errors"][-1]["stack"][0]


def test_an_exception_among_the_arguments_loses_its_message(logged):
    log.warning("Try %d failed: %s", 2, ConnectionRefusedError(111, PRIVATE))
    [line] = logged()
    assert line["message"] == "Try 2 failed: ConnectionRefusedError ECONNREFUSED"
    assert line.keys() == json.loads(code_blocks("operations.md", "json")[1]).keys()


async def test_what_libraries_log_loses_its_values(logged):
    async def fail():
        raise ValueError(PRIVATE)

    asyncio.get_running_loop().call_soon(int, PRIVATE)
    task = asyncio.create_task(fail())
    await asyncio.wait([task])
    del task
    gc.collect()
    logging.getLogger("library").warning("Got %s", PRIVATE)
    assert {line["message"] for line in logged()} == {
        "Exception in callback int",
        "Task exception was never retrieved",
        "Got %s",
    }


async def test_a_database_error_names_its_code_and_not_the_row(environment, logged):
    async with connected(environment):
        try:
            async with transaction():
                await Job.bulk_create([Job(name=PRIVATE), Job(name=PRIVATE)])
        except Exception:
            log.exception("It failed")
    cause = logged()[0]["errors"][-1]["type"]
    assert cause.endswith(("SQLITE_CONSTRAINT_PRIMARYKEY", "23505 job job_pkey"))


async def test_a_real_server_logs_json_without_secrets_even_when_it_fails(environment):
    environment |= {"READMARK_SECRET": f"{PRIVATE} and long"}
    run_readmark(environment, "create-admin", "Admin", stdin=PASSWORD).check_returncode()
    async with connected(environment), transaction():
        await Sql("CREATE UNIQUE INDEX in_the_way ON post (body)").run()
    with Server(environment) as server:
        async with Site(server.url) as site:
            admin = await site.log_in("Admin")
            await failure(site.visitor().log_in("Admin", f"{PRIVATE} password"))
            post = await admin.create_topic(await admin.create_forum(), PRIVATE, PRIVATE)
            failed = await failure(admin.reply(post.topic, PRIVATE))
            assert (failed.code, PRIVATE in failed.message) == ("INTERNAL", False)
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
        writer.write(f"GET /?{PRIVATE} HTTP/1.1\r\nCookie {PRIVATE}\0\r\n\r\n".encode())
        await reader.read()
        writer.close()
        assert server.stop() == 0
        output = server.output
    assert not [secret for secret in (PRIVATE, PASSWORD, admin.token) if secret in output]
    lines = [json.loads(line) for line in output.splitlines() if server.url not in line]
    assert any("IntegrityError" in line["errors"][0]["type"] for line in lines if "errors" in line)
