"""How the error was found from the structure of the classes: products, signals, sorted ratios."""

from collections.abc import Iterator

import sympy
from sympy import oo

from .._documents import Block, Cell, Formula, Table, abridged, listed, say
from .._documents.classes import described
from .._documents.nodes import DOT
from .._documents.rounding import at_most, short
from .._exact.special import Phi
from .._solvers.space.methods.product import ProductOfProblems
from .._solvers.space.methods.shared_coordinates import SharedCoordinates
from .._solvers.space.methods.signals.coherent import CoherentSignals
from .._solvers.space.methods.signals.forced_choice import ForcedChoice
from .._solvers.space.methods.smaller import SmallerProblem
from .._solvers.space.methods.sorted_ratios import SortedRatios
from .._solvers.space.methods.symbolic_sum import SymbolicSum
from .methods import DIGITS, STANDING, Subscripts, method_blocks
from .notation import ERROR, Notation

MAX_NAMED = 8  # coordinates or classes that are listed in a sentence
ROUNDED = "The means have this pattern only to rounding, which limits the digits."


def _some(items: list[Cell]) -> Cell:
    return listed(items if len(items) <= MAX_NAMED else [*items[:2], "...", items[-1]])


@method_blocks.register
def _shared(method: SharedCoordinates, subscripts: Subscripts, names: Notation) -> Iterator[Block]:
    yield (
        "Some coordinates have one law in every class, and are independent of the rest. They "
        "multiply every density by the same factor, so they bear on no decision."
    )
    if not any(law.is_singular for law in names.spec.classes):
        yield say("Keep only %s.", _some([names.spec.variables[axis] for axis in method.axes]))
    laws = method.smaller.classes
    rows = abridged(len(laws), lambda k: [str(subscripts[k]), described(laws[k])])
    yield Table(["class", "distribution of what is kept"], rows)
    yield f"This smaller problem is solved by this method: {method.smaller.method.name}."


@method_blocks.register
def _product(method: ProductOfProblems, subscripts: Subscripts, names: Notation) -> Iterator[Block]:
    rows, columns = method.grid.shape
    yield (
        f"The classes are all the pairs of one of {rows} classes and one of {columns}, which are "
        "seen in independent parts of the point. The priors multiply too. So decide each part by "
        "itself. The class is named rightly only if both parts are."
    )
    first, second = (names.letter("e", k) for k in (1, 2))
    whole = names.letter("e") if names.has_costs else ERROR
    yield Formula(whole, "=", 1 - (1 - first) * (1 - second))
    sides = method.grid[:, 0], method.grid[0]
    table = [
        [letter, _some([str(subscripts[k]) for k in side]), factor.method.name, _error_of(factor)]
        for letter, side, factor in zip((first, second), sides, method.factors)
    ]
    yield Table(["error", "among the classes", "method", "value"], table)
    if names.has_costs:
        yield "Here each prior is weighted by the cost of a mistake on its class."
    if method.misfit:
        yield ROUNDED


def _error_of(factor: SmallerProblem) -> sympy.Expr:
    error = factor.formula(factor.rule.risks)
    return error if error.free_symbols else at_most(error.evalf(DIGITS), DIGITS)


@method_blocks.register
def _coherent(method: CoherentSignals, subscripts: Subscripts, names: Notation) -> Iterator[Block]:
    t, h, count = names.letter("t"), names.letter("h"), len(subscripts)
    where = "both ends of" if method.is_biorthogonal else "one end of"
    axes = count // 2 if method.is_biorthogonal else count
    yield say(
        "With one covariance, only the Mahalanobis distances between the means matter. These are "
        f"the distances of signals of height %s at {where} each of {axes} axes, in standard "
        "normal noise.",
        h,
    )
    height = method.height if method.height.free_symbols else short(method.height, DIGITS)
    yield Formula(h, "≈" if height != method.height else "=", height)
    size = "largest in size" if method.is_biorthogonal else "largest"
    yield say(
        f"The rule names the axis whose output is {size}. Given the output %s on the true axis, "
        "the others are independent, and each must fall short of it.",
        t,
    )
    shorter, low = (2 * Phi(t) - 1, 0) if method.is_biorthogonal else (Phi(t), -oo)
    density = sympy.Function("phi")(t - h)
    right = sympy.Integral(density * shorter ** (axes - 1), (t, low, oo))
    yield Formula(names.letter("P", "right"), "=", right)
    yield say(
        "The error is %s, and %s is the standard normal density.",
        1 - names.letter("P", "right"),
        sympy.Function("phi")(DOT),
    )
    if method.misfit:
        yield ROUNDED


@method_blocks.register
def _forced(method: ForcedChoice, subscripts: Subscripts, names: Notation) -> Iterator[Block]:
    yield "Each class has a signal in a coordinate of its own, and noise in all the others."
    laws = [["signal", described(method.signal)], ["noise", described(method.noise)]]
    yield Table(["coordinate", "distribution"], laws)
    ratio, below = names.letter("L"), sympy.Function("F")
    yield say(
        "The rule names the coordinate whose likelihood ratio %s of signal to noise is largest. "
        "Let %s be the distribution function of that ratio under noise. The other coordinates are "
        "independent, so without ties the chance of being right is the mean of %s under the "
        "signal.",
        ratio,
        below(ratio),
        below(ratio) ** (method.count - 1),
    )
    yield (
        "A tie goes to the earliest class. On average over the classes, that is as good as sharing "
        f"it evenly. {STANDING[method.status]}"
    )


@method_blocks.register
def _sorted(method: SortedRatios, subscripts: Subscripts, names: Notation) -> Iterator[Block]:
    yield (
        "The rule compares the likelihood ratio with a threshold, and that ratio is a product over "
        "the coordinates. Among equal coordinates, only the count of each value matters."
    )
    yield (
        f"That leaves {method.ratio.size:,} outcomes. List those of each half of the coordinates, "
        "and sort one list by its ratio. Each entry of the other list then passes the threshold "
        "with a whole tail of the sorted one, whose probability is a running sum."
    )


@method_blocks.register
def _counted(method: SymbolicSum, subscripts: Subscripts, names: Notation) -> Iterator[Block]:
    yield (
        "Among equal coordinates, only the count of each value matters. Decide each set of counts, "
        "and add the probabilities of those that each decision takes."
    )
