"""One model of a document, and its renderers: for a terminal, HTML, Markdown and LaTeX.

``model.py`` says what a document is made of. A result prints by deriving from ``Printable``.
"""

from .html import html_of
from .latex import latex_of
from .markdown import markdown_of
from .model import (
    Block,
    Cell,
    Formula,
    Label,
    Picture,
    Section,
    Table,
    Title,
    abridged,
    listed,
    say,
)
from .records import Printable, quantities
from .rounding import readable, rounded, short, significant, typed
from .terminal import plain, text_of

__all__ = [
    "Block",
    "Cell",
    "Formula",
    "Label",
    "Picture",
    "Printable",
    "Section",
    "Table",
    "Title",
    "abridged",
    "html_of",
    "latex_of",
    "listed",
    "markdown_of",
    "plain",
    "quantities",
    "readable",
    "rounded",
    "say",
    "short",
    "significant",
    "text_of",
    "typed",
]
