"""The one place where samples are checked: arrays, nested lists, mappings, DataFrames and labels."""

from .columns import Table, column_names, read_table
from .labels import Labels, read_labels, read_samples

__all__ = ["Labels", "Table", "column_names", "read_labels", "read_samples", "read_table"]
