"""The one place where rows of data are checked: samples, their labels, and points."""

from .columns import DataTable, column_names, read_table
from .labels import Labels, labelled, read_labels, read_samples
from .points import PointArray, read_exact_point, read_points

__all__ = [
    "DataTable",
    "Labels",
    "PointArray",
    "column_names",
    "labelled",
    "read_exact_point",
    "read_labels",
    "read_points",
    "read_samples",
    "read_table",
]
