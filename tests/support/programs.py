"""Private PostgreSQL, PgBouncer and Redis servers on free ports."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}")
        time.sleep(0.03)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def kill_with_children(process):
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(process.pid)
        parent.suspend()
        children = parent.children(recursive=True)
        for doomed in [*children, parent]:
            with suppress(psutil.NoSuchProcess):
                doomed.kill()
        wait_for(lambda: not any(map(is_alive, children)), "child processes to end")
    process.wait()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def children_running(argument, parent_id=None):
    """Those that have `argument` in their command. One may end while it is looked at."""
    found = []
    for child in psutil.Process(parent_id).children():
        with suppress(psutil.NoSuchProcess):
            if argument in child.cmdline():
                found.append(child)
    return found


def postgres_folder():
    """Debian keeps the server's programs off the PATH."""
    packaged = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = packaged[-1] if packaged else shutil.which("initdb")
    return Path(found).resolve().parent if found else None


def _unprivileged_in(folder):
    """PostgreSQL and PgBouncer refuse to run as root."""
    if os.geteuid() != 0:
        return {"cwd": folder}
    nobody = pwd.getpwnam("nobody")
    os.chown(folder, nobody.pw_uid, nobody.pw_gid)
    return {"cwd": folder, "user": nobody.pw_uid, "group": nobody.pw_gid}


class _Program:
    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def kill(self):
        kill_with_children(self.process)

    def stop(self):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            self.process.wait(60)


class Postgres(_Program):
    """`durable` keeps fsync on. `options` are further settings of the server."""

    def __init__(self, *, durable=False, **options):
        self.folder = Path(tempfile.mkdtemp(prefix="readmark-postgres-"))
        self.port = free_port()
        self.programs = postgres_folder()
        self._options = {"fsync": "on" if durable else "off", **options}
        self._as_user = _unprivileged_in(self.folder)
        initdb = [self.programs / "initdb", "-D", "data", "-U", "readmark", "-A", "trust"]
        initdb += ["-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(initdb, check=True, capture_output=True, **self._as_user)
        self._databases = 0

    def start(self):
        command = [self.programs / "postgres", "-D", "data", "-p", str(self.port)]
        command += ["-h", "127.0.0.1", "-k", ""]
        command += [f"--{name}={value}" for name, value in self._options.items()]
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **self._as_user)
        ready = [self.programs / "pg_isready", "-q", "-d", self.url("postgres")]
        wait_for(lambda: subprocess.run(ready).returncode == 0, "PostgreSQL")

    def url(self, name):
        return f"postgresql://readmark@127.0.0.1:{self.port}/{name}"

    def create_database(self, template="template0"):
        """Returns its address."""
        self._databases += 1
        name = f"forum{self._databases}"
        self.administer(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)

    def drop_database(self, url):
        self.administer(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def administer(self, statement):
        psql = [self.programs / "psql", "-Xq", "-d", self.url("postgres"), "-c", statement]
        subprocess.run(psql, check=True)


class PgBouncer(_Program):
    """In transaction mode, with few connections, so that clients keep changing theirs."""

    def __init__(self, postgres):
        self.program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
        if self.program is None:
            pytest.skip("PgBouncer is not installed")
        self.folder = Path(tempfile.mkdtemp(prefix="readmark-pgbouncer-"))
        self.port = free_port()
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=readmark\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 3\n"
            "server_round_robin = 1\n"
        )

    def start(self):
        command = [self.program, "--quiet", "pgbouncer.ini"]
        self.process = subprocess.Popen(command, **_unprivileged_in(self.folder))
        wait_for(lambda: is_listening(self.port), "PgBouncer")

    stop = _Program.kill


class Redis(_Program):
    def __init__(self, *arguments):
        if shutil.which("redis-server") is None:
            pytest.skip("Redis is not installed")
        self._arguments = arguments
        self.folder = Path(tempfile.mkdtemp(prefix="readmark-redis-"))
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(
            [*command, *self._arguments], cwd=self.folder, stdout=subprocess.DEVNULL
        )
        wait_for(lambda: is_listening(self.port), "Redis")


def make_certificate(folder):
    """Writes certificate.pem and key.pem, for 127.0.0.1."""
    if shutil.which("openssl") is None:
        pytest.skip("openssl is not installed")
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem"
    command += " -subj /CN=forum -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
