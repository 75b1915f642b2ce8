"""Running the server and the worker as two processes, and starting either again if it dies."""

import http.client
import json
import os
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from filelock import Timeout

from ltf_market.disk import replacing
from ltf_market.errors import LtflabError
from ltf_market.study.model import Study
from ltflab.live.child import HANDOVER_SECONDS, REHEARSAL, RESOLVED_STUDY, SUPERVISED
from ltflab.live.data_folder import DataFolder
from ltflab.live.process import Process
from ltflab.live.project import install_own_apps
from ltflab.live.resuming import remember, runs_in

_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Host:
    """A session that can be joined."""

    def __init__(
        self, folder: DataFolder, host: str, port: int, processes: ExitStack, rehearsal: bool
    ) -> None:
        self.secrets = folder.secrets()
        self.trouble = ""  # why the server could not say how things stand
        self._address = (_EVERY_ADDRESS.get(host, host), port)
        self.local_url = url_of(*self._address)
        own_url = url_of(socket.gethostname(), port) if host in _EVERY_ADDRESS else self.local_url
        self.public_url = (os.environ.get("LTFLAB_URL") or own_url).rstrip("/")
        environment = os.environ | {
            SUPERVISED: "1",
            REHEARSAL: "1" if rehearsal else "",
            "LTFLAB_DATA": str(folder.path.resolve()),
            "LTFLAB_HOST": host,
            "PORT": str(port),
            "DATABASE_URL": folder.database_url,
            "PYTHONUTF8": "1",
        }

        def started(name: str, module: str, url: str) -> Process:
            process = Process(name, module, folder.path / f"{name}.log", environment | {"LTFLAB_URL": url})
            processes.callback(process.stop)
            return process

        self.server = started("server", "ltflab.live.web", self.public_url)
        self._worker = started("worker", "ltflab.live.worker", self.local_url)
        from ltflab.live.links import links, shared_link  # SQLAlchemy loads while the server starts

        self._await_server()
        (self.run,) = runs_in(folder)
        remember(folder, self.run)
        address = self.local_url if rehearsal else self.public_url
        self.links, self.shared_link = links(folder, self.run, address), shared_link(self.run, address)

    def _await_server(self) -> None:
        while self._ask("GET", "/api/otree_version") is None:
            if not self.server.has_died:
                time.sleep(0.02)
            elif self.server.was_killed:
                self.server.revive()
            else:
                raise LtflabError(
                    f"The server did not start. {self.server.last_words()} See {self.server.log}."
                )

    def revive(self) -> list[str]:
        """Start again whatever has died, and say so."""
        notices = [notice for process in (self.server, self._worker) if (notice := process.revive())]
        if self.server.given_up:
            raise LtflabError(f"{notices[0]} Nothing is lost: the same command resumes the session.")
        return notices

    def state(self) -> dict[str, Any] | None:
        """What the console shows, or None while the server is down."""
        return self._ask("POST", "/ltflab/console", json.dumps({"run_name": self.run.name}))

    def _ask(self, method: str, path: str, body: str | None = None) -> Any:
        connection = http.client.HTTPConnection(*self._address, timeout=10)
        headers = {"otree-rest-key": self.secrets["OTREE_REST_KEY"], "Content-Type": "application/json"}
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            self.trouble = response.read().decode() if response.status == 503 else ""
            return json.load(response) if response.status == 200 else None
        except OSError, http.client.HTTPException:
            return None
        finally:
            connection.close()


@contextmanager
def hosted(
    study: Study, folder: DataFolder, host: str, port: int, *, beside: Path | None, rehearsal: bool = False
) -> Iterator[Host]:
    """Port 0 takes any free port. Own apps are in `beside`, or without it in the data folder already."""
    folder.create()
    with ExitStack() as stack:
        try:
            stack.enter_context(folder.lock("serve").acquire(2))
            with folder.lock("web").acquire(HANDOVER_SECONDS):  # a server whose `serve` was killed is leaving
                port = _free_port(host, port)
        except Timeout:
            raise LtflabError(
                f"The session in {folder.path} is already being served. Use that server, or stop it first."
            ) from None
        if beside:
            install_own_apps(study, beside, folder.server)
        with replacing(folder.server / RESOLVED_STUDY) as file:
            file.write(study.model_dump_json())
        yield Host(folder, host, port, stack, rehearsal)


def url_of(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _free_port(host: str, port: int) -> int:
    try:
        with socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        ) as free:
            return free.getsockname()[1]
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise LtflabError(
            f"Cannot listen on {host}, port {port}: {cause}. Give another --port, or a --host that is one "
            "of this computer's addresses."
        ) from None
