"""Say what each special function is, where a derivation first uses it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import sympy

from .._documents import Block, Cell, Formula, Picture, Table, listed, say
from .._documents.model import parts_of
from .._documents.nodes import DOT
from .._exact.constants import NumericIntegral
from .._exact.inverse_tails import BetaIInverse, GammaPInverse, GammaQInverse
from .._exact.owen import OwenT
from .._exact.special import BetaI, GammaP, GammaQ, Phi, PhiInverse
from .._roots.scanning import PointwiseDensity
from .lesson import Step

# Each function, with its number of arguments and its meaning.
MEANINGS: dict[type[sympy.Function], tuple[int, str]] = {
    Phi: (1, "the standard normal distribution function"),
    PhiInverse: (1, "the standard normal quantile function"),
    GammaP: (2, "the regularised lower incomplete gamma function"),
    GammaQ: (2, "the regularised upper incomplete gamma function (not the normal tail)"),
    BetaI: (3, "the regularised incomplete beta function"),
    GammaPInverse: (2, "the quantile function of the gamma law of that shape and scale 1"),
    GammaQInverse: (2, "the point that the gamma law of that shape and scale 1 exceeds so often"),
    BetaIInverse: (3, "the quantile function of the beta law of those shapes"),
    OwenT: (2, "Owen's T function"),
    sympy.gamma: (1, "the gamma function"),
    sympy.beta: (2, "the beta function"),
    sympy.besseli: (2, "the modified Bessel function of the first kind"),
    sympy.besselk: (2, "the modified Bessel function of the second kind"),
    sympy.besselj: (2, "the Bessel function of the first kind"),
    sympy.loggamma: (1, "the logarithm of the gamma function"),
    sympy.zeta: (1, "Riemann's zeta function, or with a second argument Hurwitz's"),
    sympy.erf: (1, "the error function"),
    sympy.erfc: (1, "the complementary error function"),
    sympy.LambertW: (1, "Lambert's function; the index −1 marks its lower branch"),
    sympy.floor: (1, "the greatest whole number not above its argument"),
    sympy.ceiling: (1, "the least whole number not below its argument"),
}
NUMERICALLY = "A density with no distribution function in closed form is integrated numerically."


def with_glossary(steps: Iterable[Step]) -> Iterator[Step]:
    """Yield the steps, each ending with a sentence on the functions that it is the first to use."""
    explained: set[type] = set()
    for step in steps:
        formulas = sympy.Tuple(*(part for block in step.blocks for part in _formulas(block)))
        new = {type(part) for part in formulas.atoms(sympy.Function, NumericIntegral)} - explained
        explained |= new
        notes: list[Block] = []
        if meanings := [_meaning(kind) for kind in MEANINGS if kind in new]:
            notes.append(["Here ", *listed(meanings, ", and "), "."])
        for name in sorted(kind.__name__ for kind in new if issubclass(kind, PointwiseDensity)):
            notes.append(f"{name} is a density that has no formula, at its first argument.")
        if NumericIntegral in new:
            notes.append(NUMERICALLY)
        yield replace(step, blocks=[*step.blocks, *notes]) if notes else step


def _meaning(kind: type[sympy.Function]) -> Cell:
    count, words = MEANINGS[kind]
    return say(f"%s is {words}", kind(*[DOT] * count, evaluate=False))


def _formulas(block: Block) -> list[sympy.Basic]:
    match block:
        case Picture():
            return []
        case Formula():
            cell = [block.sides, block.where or ""]
        case Table():
            cell = [block.header, block.rows]
        case _:
            cell = [block]
    return [part for part in parts_of(cell) if isinstance(part, sympy.Basic)]
