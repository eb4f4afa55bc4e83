"""The former home of these names; import them from the package."""

from . import Block, Label, Table, abridged, html_of, listed, plain, text_of

__all__ = ["Block", "Label", "Table", "abridged", "html_of", "listed", "plain", "text_of"]
