"""All figures of an analysis."""

from pathlib import Path
from typing import NamedTuple

from ltf_analysis.results import Results
from ltf_analysis.writing.display.names import Names
from ltf_analysis.writing.figures import betas, narratives, outcomes, paths, prism, ranking, switching
from ltf_analysis.writing.figures.saving import as_svg, save_all
from ltf_analysis.writing.figures.style import house_style

_DRAWINGS = (
    ranking.ranking,
    outcomes.prices,
    paths.paths,
    betas.boxes,
    prism.prism,
    betas.strategies,
    switching.switching,
    narratives.narratives,
)


class Picture(NamedTuple):
    """A figure as the report shows it."""

    name: str
    title: str
    caption: str
    svg: bytes


def save_figures(results: Results, names: Names, folder: Path) -> list[Picture]:
    folder.mkdir(exist_ok=True)
    with house_style():
        plates = [plate for draw in _DRAWINGS for plate in draw(results, names)]
        save_all(
            [(each.figure, [folder / name for name in (each.name, each.also_as) if name]) for each in plates]
        )
    return [Picture(*plate[:3], (folder / f"{plate.name}.svg").read_bytes()) for plate in plates]


def first_picture(results: Results, names: Names) -> Picture:
    """The picture on the report's first screen, which has no file of its own."""
    with house_style():
        plate = outcomes.overview(results, names)
        return Picture(*plate[:3], as_svg(plate.figure))
