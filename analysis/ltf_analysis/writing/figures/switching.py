"""The shares of the heuristics over time, in the fitted switching model."""

from collections.abc import Iterator

from matplotlib.patches import Patch

from ltf_analysis.inference.groups import GROUP, in_reading_order
from ltf_analysis.results import Results
from ltf_analysis.writing.display.names import Names, capitalised, kind_name
from ltf_analysis.writing.figures import style, timeline
from ltf_analysis.writing.figures.style import Margins, Plate, columns_for, legend, panels, wrapped

_PANELS = 9
_COLOURS = (style.SKY, style.ORANGE, style.VERMILION, style.GREEN, style.BLUE, style.PURPLE)


def switching(results: Results, names: Names) -> Iterator[Plate]:
    shares = results.switching_shares
    if shares.empty:
        return
    shares = in_reading_order(shares)
    pooled = len(shares.drop_duplicates(GROUP)) > _PANELS
    groups = [
        rows for _, rows in shares.groupby(["market_kind", "variable"] if pooled else GROUP, sort=False)
    ]
    shown, colours = groups[:_PANELS], dict(zip(sorted(shares["rule"].unique()), _COLOURS, strict=False))
    columns = columns_for(len(shown))
    figure, axes = panels(len(shown), columns, 1.1, Margins(top=0.68, down=0.45, across=0.2))
    extents = []
    for ax, rows in zip(axes, shown, strict=True):
        # A heuristic that is no part of a group's fitted model has the share 0 there.
        total = rows.groupby(["period", "rule"])["share"].sum().unstack(fill_value=0)
        mean, first = total.div(total.sum(axis=1), axis=0), rows.iloc[0].to_dict()
        ax.stackplot(mean.index, mean.to_numpy().T, colors=[colours[rule] for rule in mean], linewidth=0)
        title = kind_name(first["market_kind"]) if pooled else names.group(first)
        ax.set_title(
            wrapped(capitalised(names.with_variable(title, first["variable"])), 114 // columns),
            loc="left",
            size=7,
        )
        extents.append(timeline.Extent("", "share", (mean.index[0], mean.index[-1]), (0, 1)))
    timeline.set_scales(axes, extents, columns)
    legend(figure, [Patch(color=colour, label=capitalised(rule)) for rule, colour in colours.items()])
    caption = "The weight that the fitted model gives each heuristic, which follows its recent accuracy."
    caption += " The model has weights for any seats, so they are no evidence that the seats switch."
    caption += " Groups are averaged within each market kind." * pooled
    caption += f" Shown are {_PANELS} of {len(groups)} panels." * (len(groups) > _PANELS)
    yield Plate("switching", "Heuristic switching", caption, figure)
