"""Draws a bar chart from a table on the same page, so that each figure is written only once."""

import io
from itertools import dropwhile, takewhile
from pathlib import Path

import matplotlib
from docutils import nodes
from matplotlib.figure import Figure
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

# Drawn in this colour, and then given the colour of the page's text, which the theme sets.
INK = "#010203"
OURS, OTHERS = "#b5482f", "#9a9a9a"
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "chart", "font.size": 11}
STYLE |= dict.fromkeys(["text.color", "axes.edgecolor", "xtick.color", "ytick.color"], INK)


def read_table(page: str, heading: str) -> dict[str, float]:
    """The first and the last column of the Markdown table whose last heading is given."""
    lines = dropwhile(lambda line: not line.endswith(f"| {heading} |"), page.splitlines())
    rows = [line.strip("| ").split(" | ") for line in takewhile(bool, lines)][2:]
    return {row[0].replace("`", ""): float(row[-1]) for row in rows}


def bar_chart(values: dict[str, float], ours: int, title: str) -> str:
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(8, 0.6 + 0.34 * len(values)), layout="constrained")
        axes = figure.subplots()
        colours = [OURS if row < ours else OTHERS for row in range(len(values))]
        bars = axes.barh(list(values), list(values.values()), color=colours)
        axes.bar_label(bars, fmt="%g", padding=4)
        axes.set(xticks=[], xmargin=0.08, title=title)
        axes.invert_yaxis()
        axes.spines[["top", "right", "bottom"]].set_visible(False)
        text = io.StringIO()
        figure.savefig(text, format="svg", transparent=True, metadata={"Date": None})
    svg = text.getvalue()
    return svg[svg.index("<svg") :].replace(INK, "currentColor")


class Chart(SphinxDirective):
    """Its argument is the table's last heading. The first `ours` rows are drawn in colour."""

    required_arguments = 1
    final_argument_whitespace = True
    option_spec = {"ours": int}  # noqa: RUF012

    def run(self) -> list[nodes.Node]:
        (heading,) = self.arguments
        values = read_table(Path(self.env.doc2path(self.env.docname)).read_text("utf-8"), heading)
        if not values:
            raise self.error(f"no table on this page ends with the heading {heading!r}")
        svg = bar_chart(values, self.options["ours"], heading)
        return [nodes.figure("", nodes.raw("", svg, format="html"), classes=["chart"])]


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_directive("chart", Chart)
    return {"parallel_read_safe": True}
