"""A result as one HTML file that needs no network and runs no script.

The charts are SVG from a template. Their text stays text at any width, CSS themes them, and they
take milliseconds where a plotting library would take longer than a small run's fits.
"""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from parity.report.compose import compose
from parity.results.common import Result
from parity.runtime.terminal import printable


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("parity.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    templates.filters["kind"] = lambda block: type(block).__name__
    return templates


def to_html(result: Result, whole_page: bool = True) -> str:
    template = _templates().get_template("page.html" if whole_page else "report.html")
    return template.render(document=compose(result))
