"""Ball arithmetic: enclose an expression, refine a root, integrate. The only importer of flint."""

from flint import (
    acb,
    acb_mat,
    arb,
    arb_mat,
    arb_poly,
    arb_series,
    fmpq,
    fmpq_mat,
    fmpq_poly,
    fmpz,
    fmpz_mat,
)

from .balls import (
    EPSILON,
    LN2,
    MAX_BITS,
    MAX_DIGITS,
    NAN,
    bits_for,
    current_bits,
    has_bits,
    precision,
    to_float,
    to_fraction,
)
from .enclosure import ball_function, enclose
from .ladder import Diverges, NotFinite, check_bits, converge, doubles_then_balls, precisions

__all__ = [
    "EPSILON",
    "LN2",
    "MAX_BITS",
    "MAX_DIGITS",
    "NAN",
    "Diverges",
    "NotFinite",
    "acb",
    "acb_mat",
    "arb",
    "arb_mat",
    "arb_poly",
    "arb_series",
    "ball_function",
    "bits_for",
    "check_bits",
    "converge",
    "current_bits",
    "doubles_then_balls",
    "enclose",
    "fmpq",
    "fmpq_mat",
    "fmpq_poly",
    "fmpz",
    "fmpz_mat",
    "has_bits",
    "precision",
    "precisions",
    "to_float",
    "to_fraction",
]
