"""Ball arithmetic: enclose an expression, refine a root, integrate. The only importer of flint."""

from flint import acb, acb_mat, arb, arb_mat, arb_poly, arb_series, fmpq, fmpq_mat, fmpq_poly, fmpz

from .balls import (
    MAX_BITS,
    MAX_DIGITS,
    NAN,
    NotFinite,
    bits_for,
    converge,
    current_bits,
    precision,
    to_float,
    to_fraction,
)
from .enclosure import ball_function, enclose

__all__ = [
    "MAX_BITS",
    "MAX_DIGITS",
    "NAN",
    "NotFinite",
    "acb",
    "acb_mat",
    "arb",
    "arb_mat",
    "arb_poly",
    "arb_series",
    "ball_function",
    "bits_for",
    "converge",
    "current_bits",
    "enclose",
    "fmpq",
    "fmpq_mat",
    "fmpq_poly",
    "fmpz",
    "precision",
    "to_float",
    "to_fraction",
]
