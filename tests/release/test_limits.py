"""Input past a limit is refused by a process that has too little memory and CPU time to take it in."""

import zipfile
import zlib

import pytest
from aiohttp import web

from tests.studies import calls_in, design, models, rules, run, write_study

resource = pytest.importorskip("resource", reason="needs POSIX resource limits")


def capped(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (600_000_000,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (15,) * 2)

    result = run(*arguments, preexec_fn=cap, env={"OPENBLAS_NUM_THREADS": "1"})
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    return result.stderr


@pytest.mark.parametrize(
    ("study", "message"),
    [
        (design(*[models(count=1, memory=list(range(1000)))] * 6), "2,000 treatments"),
        (design(rules(count=100), periods=1000, replications=20_000), "6,000,000"),
        (design(rules(count=10**12)), "less than or equal to 120"),
    ],
)
def test_a_study_that_is_too_large(tmp_path, study, message):
    assert message in capped(
        "simulate", write_study(tmp_path / "study.toml", study), "--out", tmp_path / "out"
    )


@pytest.mark.parametrize(("command", "name"), [("simulate", "huge.toml"), ("analyze", "huge.csv")])
def test_a_file_that_is_too_large(tmp_path, command, name):
    with (tmp_path / name).open("wb") as file:
        file.truncate(20_000_000_000)  # sparse, so it takes no disk space
    assert "limit" in capped(command, tmp_path / name, "--out", tmp_path / "out")


def test_the_limit_on_a_study_counts_bytes(tmp_path):
    (tmp_path / "study.toml").write_text("# " + "\u4ef7" * 999_000, encoding="utf-8")
    assert "limit" in capped("simulate", tmp_path / "study.toml", "--out", tmp_path / "out")


def test_a_workbook_that_is_too_large_unpacked(tmp_path):
    with (
        zipfile.ZipFile(tmp_path / "huge.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as workbook,
        workbook.open("xl/worksheets/sheet1.xml", "w") as sheet,
    ):
        for _ in range(501):
            sheet.write(bytes(1_000_000))
    assert "limit is 500 MB" in capped("analyze", tmp_path / "huge.xlsx", "--out", tmp_path / "out")


@pytest.mark.parametrize("packed", [False, True])
def test_a_reply_that_never_ends_or_unpacks_to_600_mb(fake, tmp_path, packed):
    async def endless():
        while True:
            yield b" " * 65_536

    packer = zlib.compressobj(wbits=31)
    # After a full flush, every megabyte of zeros packs to the same bytes.
    first, later = (packer.compress(bytes(10**6)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    bomb = {"body": first + later * 599, "headers": {"Content-Encoding": "gzip"}}
    fake.respond = lambda request: web.Response(**bomb if packed else {"body": endless()})
    study = write_study(tmp_path / "study.toml", design(models(fake.url, 2)))
    assert "larger than 1,000,000 bytes" in capped("simulate", study, "--out", tmp_path / "out")
    assert {call["status"] for call in calls_in(tmp_path / "out")} == {"failed"}
