"""The journal of a results folder, which outlasts kills, full disks and damaged lines."""

import asyncio
import os
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from llm_bots.errors import JournalError
from llm_bots.journal.calls import SENT, Call, lines_of, why_cost_is_unknown
from ltf_market.disk import replacement
from ltf_market.record.old_costs import OldCosts
from ltf_market.study.seats import LlmSeat

DAMAGED = "calls.damaged.txt"
IN_FLIGHT = "calls.in-flight.jsonl"
PATIENCE_SECONDS = 5.0


class Journal:
    """Reads the file at once, and changes it only inside `with`. Answers are kept in memory, by seat."""

    def __init__(self, path: Path, seats: Sequence[LlmSeat]) -> None:
        """`seats` give the prices at which lines of format 1 are counted again."""
        self._path = path
        self._answers: defaultdict[tuple[str, int], list[Call]] = defaultdict(list)
        self.count, self.spent = 0, 0.0
        self.unknown = defaultdict[str, float](float)  # the part of `spent` that is of unknown cost, by cause
        self.damaged: list[int] = []  # line numbers
        lost = {call.id: call for _, _, call in lines_of(path.with_name(IN_FLIGHT)) if call}
        dearest, number, old_costs = 0.0, 0, OldCosts(seats)
        for number, _, call in lines_of(path):
            if call is None:
                self.damaged.append(number)
                continue
            lost.pop(call.id, None)
            call = call.recounted(old_costs)
            dearest = max(dearest, call.cost_usd or 0.0)
            self._count(call)
            if call.status != "failed":
                self._answers[call.market, call.seat].append(call.slim())
        if len(self.damaged) > max(10, number / 10):
            raise JournalError(
                f"{len(self.damaged):,} of the {number:,} lines of {path} are damaged. Restore the file "
                "from a backup; an editor may have saved it again."
            )
        self.holes = sum(line < number for line in self.damaged)  # later calls may build on these
        self._lost = [call._replace(status="failed") for call in lost.values()]
        for call in self._lost:
            self._count(call)
        aside = sum(1 for _ in lines_of(path.with_name(DAMAGED))) + len(self.damaged)
        self.has_gaps = aside > 0
        self.spent += aside * dearest
        if aside:
            self.unknown[f"Their lines are damaged, and kept in {DAMAGED}."] = aside * dearest

    def __enter__(self) -> Journal:
        if self.damaged:
            self._set_damaged_lines_aside()
        self._calls = _Lines(self._path)
        self._calls.append(b"".join(call.to_json() + b"\n" for call in self._lost))
        self._calls.sync()
        self._path.with_name(IN_FLIGHT).unlink(missing_ok=True)
        self._sent: _Lines | None = None
        self._unanswered: set[str] = set()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.sync()
        finally:
            self._calls.close()
            if self._sent:
                self._sent.close()
        if not self._unanswered:
            self._path.with_name(IN_FLIGHT).unlink(missing_ok=True)

    def earlier(self, market: str, seat: int) -> list[Call]:
        """The answered calls that the file held when it was opened, and the answers to questions since."""
        return self._answers.get((market, seat), [])

    def markets(self) -> set[str]:
        return {market for market, _ in self._answers}

    async def record(self, call: Call) -> None:
        """A reply is paid for, so a disk that is full for a moment is waited for."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return self._write(call)
            except OSError as error:
                if time.monotonic() > deadline:
                    raise JournalError(
                        f"{self._path} cannot be written: {error.strerror}. Put that right, and the same "
                        "command resumes."
                    ) from None
                await asyncio.sleep(0.1)

    def sync(self) -> None:
        """A written line survives the death of the process; a synced one also survives a power cut."""
        for lines in (self._calls, self._sent):
            if lines:
                lines.sync()

    def damage_report(self) -> str:
        lines = ", ".join(map(str, self.damaged[:10]))
        return f"{self._path} was damaged in line {lines}. That is set aside in {DAMAGED}, and asked again."

    def _write(self, call: Call) -> None:
        if call.status == SENT:
            self._sent = self._sent or _Lines(self._path.with_name(IN_FLIGHT))
            self._sent.append(call.to_json() + b"\n")
            self._unanswered.add(call.id)
        else:
            self._calls.append(call.to_json() + b"\n")
            self._unanswered.discard(call.id)
            self._count(call)
            if call.question and call.status != "failed":
                self._answers[call.market, call.seat].append(call.slim())

    def _count(self, call: Call) -> None:
        self.count += 1
        self.spent += call.cost_usd or 0.0
        if not call.cost_known:
            self.unknown[why_cost_is_unknown(call.status, call.problem)] += call.cost_usd or 0.0

    def _set_damaged_lines_aside(self) -> None:
        with (
            replacement(self._path) as mended,
            mended.open("wb") as whole,
            self._path.with_name(DAMAGED).open("ab") as aside,
        ):
            for _, line, call in lines_of(self._path):
                (whole if call else aside).write(line.rstrip(b"\n") + b"\n")
            for file in (aside, whole):
                file.flush()
                os.fsync(file.fileno())


class _Lines:
    """A file that grows by whole lines: what a failed write left behind is cut off before the next."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("a+b", buffering=0)
        self._size, self._torn = self._file.seek(0, os.SEEK_END), False
        self._file.seek(max(self._size - 1, 0))
        if self._file.read(1) not in (b"", b"\n"):
            self.append(b"\n")

    def append(self, data: bytes) -> None:
        self._mend()
        self._torn, written = True, 0
        while written < len(data):
            written += self._file.write(data[written:])
        self._size, self._torn = self._size + written, False

    def sync(self) -> None:
        os.fsync(self._file.fileno())

    def close(self) -> None:
        with self._file, suppress(OSError):  # otherwise the next run sets the torn line aside
            self._mend()

    def _mend(self) -> None:
        if self._torn:
            self._file.truncate(self._size)
            self._torn = False
