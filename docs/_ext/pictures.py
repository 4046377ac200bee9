"""Lets the library draw the manual's pictures, and write its dice checker, at build time."""

import ast
from pathlib import Path

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

import backgammon as bg
from backgammon import draw


class Board(SphinxDirective):
    """Its body is Python that ends in an expression giving SVG; `bg` and `draw` are imported."""

    has_content = True
    option_spec = {"caption": directives.unchanged}  # noqa: RUF012

    def run(self) -> list[nodes.Node]:
        *statements, last = ast.parse("\n".join(self.content)).body
        assert isinstance(last, ast.Expr), f"{self.get_location()}: end with an expression"
        names = {"bg": bg, "draw": draw}
        exec(compile(ast.Module(statements, []), self.get_location(), "exec"), names)
        svg = eval(compile(ast.Expression(last.value), self.get_location(), "eval"), names)
        assert svg.startswith("<svg"), f"{self.get_location()}: the result is not SVG"
        figure = nodes.figure("", nodes.raw("", svg, format="html"), classes=["board"])
        if caption := self.options.get("caption"):
            figure += nodes.caption(caption, "", *self.parse_inline(caption)[0])
        return [figure]


def write_checker(app: Sphinx, error: Exception | None) -> None:
    if error is None and app.builder.format == "html":
        Path(app.outdir, "fair-dice.html").write_text(draw.dice_checker(), "utf-8")


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_directive("board", Board)
    app.connect("build-finished", write_checker)
    return {"parallel_read_safe": True}
