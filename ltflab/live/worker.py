"""`python -m ltflab.live.worker`: plays the bots of the server at LTFLAB_URL; see docs/hosting.md."""

import asyncio
import logging
import os
import signal
from contextlib import suppress
from pathlib import Path

from llm_bots.worker.bots import play_bots
from llm_bots.worker.server import Server
from ltflab.live import child
from otree_project import passwords


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("llm_bots").setLevel(logging.INFO)
    url = os.environ.get("LTFLAB_URL") or f"http://127.0.0.1:{child.port()}"
    with suppress(asyncio.CancelledError):
        asyncio.run(_play_until_stopped(Server(url, _rest_key)))


def _rest_key() -> str:
    """A server on this machine that was given no key has made one, or will. `otree devserver` needs none.

    It is in the data folder or, under `otree prodserver`, in the project.
    """
    folders = (child.data_folder().path, Path.cwd(), Path(passwords.__file__).parent)
    kept = (passwords.kept(folder / passwords.FILE).get("OTREE_REST_KEY") for folder in folders)
    return os.environ.get("OTREE_REST_KEY") or next(filter(None, kept), "")


async def _play_until_stopped(server: Server) -> None:
    loop, playing = asyncio.get_running_loop(), asyncio.create_task(play_bots(server))

    def stop(*_: object) -> None:
        loop.call_soon_threadsafe(playing.cancel)

    signal.signal(signal.SIGTERM, stop)
    child.when_released(stop)
    await playing


if __name__ == "__main__":
    child.run(main)
