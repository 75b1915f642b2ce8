"""Small studies for tests, and a way to run the command."""

import csv
import json
import os
import subprocess
import sys

from ltf_market.study.reading import study_from


def design(*seats, kind="positive", **settings):
    market = {"kind": kind} | settings.pop("market", {})
    seating = {} if "treatments" in settings and not seats else {"seats": list(seats) or [rules()]}
    return {"market": market} | seating | settings


def rules(rule="switching", count=6, **settings):
    return {"kind": "rule", "rule": rule, "count": count} | settings


def models(url="http://127.0.0.1:9/v1", count=6, model="gpt-6-luna", **settings):
    return {"kind": "llm", "count": count, "model": model, "base_url": url} | settings


def people(count=1):
    return {"kind": "human", "count": count}


def plan_of(*seats, **settings):
    return study_from(design(*seats, **settings)).plans()[0]


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


def write_study(path, study):
    path.write_text("".join(f"{key} = {toml(value)}\n" for key, value in study.items()), encoding="utf-8")
    return path


def command(*arguments):
    return [sys.executable, "-m", "ltflab", *map(str, arguments)]


def run(*arguments, env=None, **options):
    options.setdefault("input", "")
    environment = os.environ | (env or {})
    return subprocess.run(command(*arguments), capture_output=True, text=True, env=environment, **options)


def rows_in(folder, name="decisions.csv"):
    with (folder / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def calls_in(folder):
    return [json.loads(line) for line in (folder / "calls.jsonl").read_bytes().splitlines()]


def comparable(folder):
    """The decisions without what differs between any two runs: the run's ID and the timing."""
    return [
        row | {"session": "", "seconds": "", "market": row["market"].removeprefix(row["session"])}
        for row in rows_in(folder)
    ]
