"""A child process that is started again when it dies, after a pause that grows while it keeps crashing."""

import re
import signal
import subprocess
import sys
import time
from pathlib import Path

from otree_project.serving import DATABASE_DOWN

STOP_SECONDS = 8.0
MAX_CRASHES = 8
"""In a row. With the pauses between them, that takes a minute and a half."""
STEADY_SECONDS = 60.0
"""A process that has lived this long starts its count of crashes afresh."""
LONGEST_PAUSE = 30.0
DATABASE_PAUSE = 2.0

_CAUSE = re.compile(r"^ltflab: (.*)|^([\w.]+(?:Error|Exception|Exit)\b.*)", re.MULTILINE)
_FROM_OUTSIDE = (-signal.SIGTERM, -getattr(signal, "SIGKILL", 9))


class Process:
    def __init__(self, name: str, module: str, log: Path, environment: dict[str, str]) -> None:
        self.name, self.log = name, log
        self._module, self._environment = module, environment
        self._crashes = 0
        self._restart_at: float | None = None
        self.start()

    def start(self) -> None:
        self._started_at, self._restart_at = time.monotonic(), None
        # In a group of its own it misses the terminal's Ctrl-C, so the worker can stop before the server.
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-m", self._module],
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )

    def stop(self) -> None:
        """Closing its standard input asks it to end."""
        if self._process.stdin:
            self._process.stdin.close()
        try:
            self._process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    @property
    def has_died(self) -> bool:
        return self._process.poll() is not None

    @property
    def was_killed(self) -> bool:
        """From outside, so that there is nothing wrong with it."""
        return self._process.poll() in _FROM_OUTSIDE

    @property
    def given_up(self) -> bool:
        return self._crashes >= MAX_CRASHES

    def last_words(self) -> str:
        """The cause that it logged last. A traceback may end in a link or a line of SQL."""
        with self.log.open("rb") as log:
            log.seek(self._log_start)
            text = log.read().decode("utf-8", errors="replace").strip()
        if causes := _CAUSE.findall(text):
            return "".join(causes[-1]).strip()
        return text.splitlines()[-1] if text else "It left no message."

    def revive(self) -> str | None:
        """Call this often. It returns a notice once for each death."""
        if self.given_up or not self.has_died:
            return None
        notice = None if self._restart_at is not None else self._plan_restart()
        if self._restart_at is not None and time.monotonic() >= self._restart_at:
            self.start()
        return notice

    def _plan_restart(self) -> str:
        self.stop()
        now = time.monotonic()
        if self.was_killed:
            self._restart_at = now
            return f"The {self.name} was ended from outside and is starting again."
        cause = f"{self.last_words()} See {self.log}."
        if self._process.returncode == DATABASE_DOWN:
            self._restart_at = now + DATABASE_PAUSE
            return f"The {self.name} is waiting for its database. {cause}"
        self._crashes = 1 if now - self._started_at > STEADY_SECONDS else self._crashes + 1
        if self.given_up:
            return (
                f"The {self.name} crashed {self._crashes} times in a row and was not started again. {cause}"
            )
        pause = min(2.0 ** (self._crashes - 1), LONGEST_PAUSE)
        self._restart_at = now + pause
        return f"The {self.name} stopped and starts again in {pause:.0f} s. {cause}"
