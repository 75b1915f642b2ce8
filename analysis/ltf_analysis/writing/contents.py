"""The files that the report adds to an analysis, for the codebook. Importing this loads no matplotlib."""

REPORT = "report.html"

FIGURES = {
    "prices": "All markets of each treatment together",
    "paths": "Prices and forecasts of single markets",
    "grid": "One market for each cell, where a study crosses settings such as memory and temperature",
    "ranking": "Treatments and models by each main measure, with intervals",
    "beta": "Each seat's beta, with the learning phase removed",
    "beta-learning-kept": "The same with the learning phase kept",
    "prism": "Each seat's alpha1, alpha2 and beta as a point",
    "strategies": "Shares of the named strategies",
    "switching": "Shares of the heuristics over time, from the heuristic-switching model",
    "narratives": "What the models said around a turning point",
}
"""Stems of the files in figures/. Further pages of a figure end in -2, -3 and so on."""

LATEX = (
    *("treatments", "prices", "scorecard", "ranking", "segment_treatments", "switching"),
    *("effects", "comparisons", "earnings", "rationality"),
    *("markets", "segments", "estimates", "quality"),
)
"""Stems of the files in tables/."""

FILES = {
    REPORT: "Findings, figures, tables and every market period by period; it opens offline",
    "tables/*.tex": "The report's tables for LaTeX",
    **{f"figures/{name}*": f"{text} (PDF, SVG and PNG)" for name, text in FIGURES.items()},
}
