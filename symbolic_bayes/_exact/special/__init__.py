"""Distribution functions that keep both tails, where SymPy's own rewrite themselves and cancel."""

from .base import Special, Tail, is_undefined
from .beta import BetaI
from .gamma import GammaP, GammaQ
from .lambert import LambertW
from .normal import Phi, PhiInverse

__all__ = [
    "BetaI",
    "GammaP",
    "GammaQ",
    "LambertW",
    "Phi",
    "PhiInverse",
    "Special",
    "Tail",
    "is_undefined",
]
