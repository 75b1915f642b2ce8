"""One description of a table, in the terminal, HTML and LaTeX."""

import io
import re
import shutil
import subprocess
from dataclasses import replace

import pandas as pd
import pytest
from rich.console import Console

from ltf_analysis.writing.tables.html import html_table
from ltf_analysis.writing.tables.latex import latex_table
from ltf_analysis.writing.tables.numbers import amount, estimate, number, percent
from ltf_analysis.writing.tables.table import Column, Table, remarks, scaled, words
from ltf_analysis.writing.tables.terminal import print_table
from tests.parts import need

LABELS = [
    "αβγ Ωμέγα ϑ",
    '[x] *y* \\end{longtable} & % $ # _ ~ ^ | <b> " ?` \x1b[31m\n\nnext',
    "Zürich Łódź Ærø ąę Nguyễn «þ» € µ",
    "模型 модель نموذج 🙂 \u202e\u0301",
    "W" * 150,
    "accounts/fireworks/models/llama-v3p1-405b-instruct",
]


def compiled(folder, files, size="10pt"):
    """The text of a portrait A4 document that inputs the files. Nothing in it may pass the margin."""
    pdflatex = need(shutil.which("pdflatex"), "pdflatex is not installed")
    body = "".join(rf"\input{{{path}}}" + "\n" for path in files)
    preamble = rf"\documentclass[a4paper,{size}]{{article}}\usepackage{{array,booktabs,longtable}}"
    (folder / "paper.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}")
    run = subprocess.run(
        [pdflatex, "-interaction=nonstopmode", "paper.tex"], cwd=folder, capture_output=True, errors="replace"
    )
    assert run.returncode == 0, run.stdout[-2000:]
    assert "Overfull \\hbox" not in run.stdout, run.stdout[-2000:]
    return (folder / "paper.aux").read_text()


def wide_table():
    rows = pd.DataFrame({"label": LABELS, "value": -12345.678, "low": -0.001, "high": 1e12, "empty": None})
    numbers = [Column(f"Measure {n} [95%]", ("value", "low", "high"), estimate) for n in range(9)]
    columns = [
        words("Treatment", "label"),
        *numbers,
        Column("Unused", "empty"),
        words("Again", "label"),
        remarks("Note", "label"),
    ]
    return Table("odd_labels", "β & more", rows, columns, "A note on α², 5% of it.")


@pytest.mark.parametrize("size", ["10pt", "12pt"])
def test_any_label_compiles_and_any_table_fits_a_portrait_page(tmp_path, size):
    (tmp_path / "table.tex").write_text(latex_table(wide_table()), encoding="ascii")
    assert r"\newlabel{tab:odd-labels}{{1}" in compiled(tmp_path, ["table.tex"], size)


def test_no_column_is_lost_when_a_latex_table_is_split():
    text = latex_table(wide_table())
    assert text.count(r"\begin{longtable}") > 1
    assert all(f"Measure {n}" in text for n in range(9))
    assert r"Z\"{u}rich" in text
    assert "Unused" not in text


@pytest.mark.parametrize("row", range(len(LABELS)))
def test_a_single_row_is_transposed_instead_of_split(tmp_path, row):
    text = latex_table(replace(wide_table(), rows=wide_table().rows.iloc[[row]]))
    assert text.count(r"\begin{longtable}") == 1
    assert all(re.search(rf"^Measure {n} .* & \$-\$12,346 ", text, re.M) for n in range(9))
    (tmp_path / "table.tex").write_text(text, encoding="ascii")
    assert r"\newlabel{tab:odd-labels}" in compiled(tmp_path, ["table.tex"])


def test_a_narrow_terminal_breaks_no_word_of_a_heading():
    rows = pd.DataFrame({"label": ["a long label of a treatment"], "value": 123456.0})
    numbers = [Column("Value", "value")] * 3
    console = Console(file=io.StringIO(), width=56)
    print_table(
        Table("t", "", rows, [words("Treatment", "label"), words("Forecasters", "label"), *numbers]), console
    )
    assert {"Treatment", "Forecasters", "123,456.00"} <= set(console.file.getvalue().split())


def test_labels_stay_text_in_html_and_in_the_terminal():
    assert "&lt;b&gt;" in html_table(wide_table())
    console = Console(file=io.StringIO(), width=400)
    print_table(Table("t", "", wide_table().rows, [words("Label", "label")]), console)
    assert "[x] *y*" in console.file.getvalue()
    assert "\x1b" not in console.file.getvalue()


def test_numbers_read_well_on_any_scale():
    assert [number(-0.001), percent(-0.0001), number(None)] == ["0.00", "0%", "–"]
    assert [amount(0.03125), amount(60.12), amount(123456.7)] == ["0.0312", "60.1", "123,457"]
    rows = pd.DataFrame({"price": [0.0312, 0.025]})
    assert Table("t", "", rows, [scaled("Price", "price", rows)]).filled()[0][1] == ["0.0312", "0.0250"]
