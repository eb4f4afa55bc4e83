"""How a problem prints: as tables, in a terminal and in Jupyter."""

from typing import Any

from .summary import summary
from .tables import html_of, text_of


def as_text(problem: Any) -> str:
    """Return the summary of a problem as plain text."""
    return text_of(summary(problem))


def as_html(problem: Any) -> str:
    """Return the summary of a problem as HTML with LaTeX for its formulas."""
    return html_of(summary(problem))
