"""A PostgreSQL cluster of the tests' own, on loopback."""

import os
import pwd
import shutil
import subprocess
import tempfile
import uuid
from contextlib import closing, suppress
from pathlib import Path

from tests.live.harness import free_port, wait_for


def find_binaries():
    if initdb := shutil.which("initdb"):
        return Path(initdb).parent
    if shutil.which("pg_config"):
        folder = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
        if (folder / "initdb").exists():
            return folder
    return next((path.parent for path in Path("/usr/lib/postgresql").glob("*/bin/initdb")), None)


def _owner():
    """PostgreSQL refuses to run as root."""
    if os.geteuid():
        return {}
    account = next(
        entry for name in ("postgres", "nobody") for entry in pwd.getpwall() if entry.pw_name == name
    )
    return {"user": account.pw_uid, "group": account.pw_gid}


class Cluster:
    def __init__(self, binaries):
        self._binaries, self._port, self._owner = binaries, free_port(), _owner()

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="ltflab-postgres-"))
        if self._owner:
            shutil.chown(self._folder, **self._owner)
        options = ["-U", "lab", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"]
        assert self._run("initdb", *options).wait() == 0, "initdb failed"
        self.start()
        return self

    def __exit__(self, *_):
        self.stop("immediate")  # without writing out what is about to be deleted
        shutil.rmtree(self._folder)

    def _run(self, program, *options):
        command = [self._binaries / program, "-D", "data", *options]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(command, cwd=self._folder, **quiet, **self._owner)

    def start(self):
        self._server = self._run("postgres", "-h", "127.0.0.1", "-p", str(self._port), "-k", "")
        wait_for(self._connect, "PostgreSQL").close()

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "-m", mode).wait()
        self._server.wait()

    def _url(self, database):
        return f"postgresql://lab@127.0.0.1:{self._port}/{database}"

    def _connect(self):
        import psycopg2

        with suppress(psycopg2.OperationalError):
            return psycopg2.connect(self._url("postgres"))
        return None

    def new_database(self):
        name = f"lab_{uuid.uuid4().hex}"
        with closing(self._connect()) as connection:
            connection.autocommit = True
            connection.cursor().execute(f"CREATE DATABASE {name}")
        return self._url(name)
