"""python -m benchmarks [NAME...] prints a Markdown table. NAME picks benchmarks by part of their name."""

import importlib
import sys

from benchmarks.measure import Row

MODULES = ("headless", "live", "analysis", "reuse")


def short(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def line(row: Row) -> str:
    baseline = f"{short(row.baseline)} {row.unit}, {row.baseline_is}" if row.baseline else ""
    ratio = f"{row.value / row.baseline:.2f}" if row.baseline else ""
    peak = f"{row.peak_mb:.0f}" if row.peak_mb else ""
    return f"| {row.what} | {short(row.value)} {row.unit} | {baseline} | {ratio} | {peak} |"


def main(wanted: list[str]) -> None:
    print("| What | ltflab | Baseline | Ratio | Peak MB |\n|---|---|---|---|---|")
    for module in MODULES:
        for name, benchmark in importlib.import_module(f"benchmarks.{module}").BENCHMARKS.items():
            if not wanted or any(part in f"{module}.{name}" for part in wanted):
                for row in benchmark():
                    print(line(row), flush=True)


main(sys.argv[1:])
