"""Figures as PDF, SVG and PNG files.

matplotlib is slow at embedding a font and at drawing text into pixels. So all figures go into one PDF, which
embeds the font once, and PDFium splits that into files and renders the PNGs from them.
"""

import io
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pypdfium2
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

_DPI = 300
_STAMPS = re.compile(rb"/CreationDate\(D:[^)]*\)|/ID\[<\w+><\w+>\]")


def save_all(figures: Sequence[tuple[Figure, Sequence[Path]]]) -> None:
    """Saves each figure under each of its paths, which have no suffix."""
    book = io.BytesIO()
    with PdfPages(book) as pages:
        for figure, _ in figures:
            pages.savefig(figure, dpi=_DPI)
    with ThreadPoolExecutor(1) as pool:
        splitting = pool.submit(_split, book.getvalue(), [paths for _, paths in figures])
        for figure, paths in figures:
            _write(as_svg(figure), paths, ".svg")
        splitting.result()


def as_svg(figure: Figure) -> bytes:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", dpi=_DPI, metadata={"Date": None})
    return svg.getvalue()


def _split(book: bytes, paths_by_page: list[Sequence[Path]]) -> None:
    with pypdfium2.PdfDocument(book) as whole:
        for number, paths in enumerate(paths_by_page):
            pdf, png = io.BytesIO(), io.BytesIO()
            with pypdfium2.PdfDocument.new() as single:
                single.import_pages(whole, [number])
                single.save(pdf)
            # Without its date and random ID, the same figure gives the same file. Spaces keep the offsets.
            _write(_STAMPS.sub(lambda stamp: b" " * len(stamp[0]), pdf.getvalue()), paths, ".pdf")
            picture = whole[number].render(scale=_DPI / 72, rev_byteorder=True).to_pil()
            picture.save(png, "png", compress_level=1, dpi=(_DPI, _DPI))
            _write(png.getvalue(), paths, ".png")


def _write(content: bytes, paths: Sequence[Path], suffix: str) -> None:
    for path in paths:
        path.with_suffix(suffix).write_bytes(content)
