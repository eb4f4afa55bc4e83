"""Choose how to average: by a finite sum, in closed form, as a number, or once there are values."""

from collections.abc import Sequence
from contextlib import suppress

import sympy
from sympy import Add, Expr, Function, Integer, S, Symbol

from ..._exact.cancellation_safe import ReadsDecimals
from ..._exact.constants import Constant
from ..._exact.forms import substitute, without_floats
from ..._exact.prints_as import PrintsAs, unguarded
from ..._exact.quantities import BASE_BITS, to_expr
from ..._numerics import NAN, arb, current_bits, enclose, precision, to_fraction
from ..._numerics.enclosure import Enclosable
from ..._numerics.status import Status
from ..._roots.terms import X
from ..._solvers.solve import solve
from ..._solvers.spec import ProblemSpec
from ...errors import InvalidInput, NoClosedForm, Undecided
from ..criteria import Criterion, read_criterion
from ..nodes import PointByPoint
from .draws import Draws
from .formulas import as_integrals, in_closed_form
from .numeric import PendingMean, as_number
from .reading import read_draws

MAX_WRITTEN_TERMS = 32  # of a finite law; a longer sum is given as one number
UNSETTLED_BITS = 24  # of a working precision are for rounding, and need not be settled


def average(spec: ProblemSpec, laws: object, of: object = "error") -> Expr:
    """Return the mean error or risk over the laws of some symbols."""
    criterion = read_criterion(of)
    with precision(BASE_BITS):
        return Add(*(p * _checked_mean(draws, criterion) for p, draws in read_draws(spec, laws)))


def _checked_mean(draws: Draws, criterion: Criterion) -> Expr:
    draws.check()
    return _mean(draws, criterion)


def _mean(draws: Draws, criterion: Criterion) -> Expr:
    if not draws.laws:
        return criterion.formula(solve(draws.spec))
    for symbol in draws.laws:
        if (table := _few_values(draws, symbol)) is not None:
            terms = (p * _mean(draws.subs({symbol: k}), criterion) for k, p in table if p != 0)
            return Add(*terms)
    formula, left = _formula(draws, criterion), list(draws.laws)
    for symbol in reversed(draws.laws):
        is_innermost = not any(symbol in draws.laws[other].free_symbols for other in left)
        if formula is not None and is_innermost:
            closed = in_closed_form(formula, draws, symbol) if formula.has(symbol) else formula
            if closed is not None:
                formula = closed
                left.remove(symbol)
    if not left:
        return formula
    mean = PendingMean(draws, left, criterion, formula)
    if draws.left_over:
        return Average(_Question(mean, mean.fingerprint), *draws.left_over)
    if formula is not None and len(left) == 1 and not draws.laws[left[0]].discrete:
        if (integrals := as_integrals(formula, draws, left[0])) is not None:
            return integrals
        if len(draws.laws) == 1:  # the edges of the cases are not known, and solving finds them
            return as_number(mean._replace(formula=None))
    return as_number(mean)


def _few_values(draws: Draws, symbol: Symbol) -> list[tuple[Expr, Expr]] | None:
    """Return each value of a short finite law with its probability; None for any other law."""
    law = draws.laws[symbol]
    if not law.discrete or law.free_symbols & draws.laws.keys():
        return None
    ranges = [(piece.density, piece.points[0], piece.points[-1]) for piece in draws.pieces(symbol)]
    count = Add(*(high - low for _, low, high in ranges))
    if not count.is_Integer or count > MAX_WRITTEN_TERMS:
        return None
    return [
        (low + k, substitute(density, {X: low + k}))
        for density, low, high in ranges
        for k in map(Integer, range(high - low))
    ]


def _formula(draws: Draws, criterion: Criterion) -> Expr | None:
    """Return the criterion within the supports; None if it has no formula, or one with steps."""
    spec = draws.spec
    supports = [bound for bound in draws.supports if bound.free_symbols <= spec.free_symbols]
    with suppress(NoClosedForm, Undecided):
        formula = criterion.formula(solve(spec.assuming([*spec.assumptions, *supports])))
        steps = formula.atoms(sympy.floor, sympy.ceiling)
        if not any(step.free_symbols & draws.laws.keys() for step in steps):
            return formula
    return None


class _Question(Constant):
    """The first argument of an ``Average``: it carries what is averaged, and has no value."""

    __slots__ = ()

    def _hashable_content(self) -> tuple[object, ...]:
        return self.parts[1:]

    @property
    def status(self) -> Status:
        return Status.CONVERGED

    def _ball(self) -> arb:
        return NAN

    def _eval_evalf(self, prec: int) -> None:
        return None

    def _shown(self) -> Expr:
        return Symbol(self.parts[0].criterion.value)


class Average(PrintsAs, PointByPoint, ReadsDecimals, Enclosable, Function):
    """A mean with no closed form, as a function of the symbols that are left over.

    It prints as an integral or a sum. Once its arguments are numbers it is worked out anew, and is
    NaN if they are not valid.
    """

    is_real = True

    @classmethod
    def eval(cls, question: _Question, *values: Expr) -> Expr | None:
        if not all(value.is_number for value in values):
            return None
        return _at(question.parts[0], [without_floats(value) for value in values])

    def _ball(self, _: arb, *values: arb) -> arb:
        mean = _at(self.args[0].parts[0], [to_expr(to_fraction(value)) for value in values])
        digits = (current_bits() - UNSETTLED_BITS) * 3 // 10 + 1
        return enclose(mean.evalf(digits)) * arb(1, arb(10) ** -digits)

    def plain(self) -> Expr:
        question, *values = self.args
        draws, symbols, criterion, formula = question.parts[0]
        if formula is None:
            formula = Function(criterion.value)(*sorted(draws.spec.free_symbols, key=str))
        given = dict(zip(draws.left_over, values))
        shown = unguarded(formula).xreplace(given)
        for symbol in reversed(symbols):
            discrete = draws.laws[symbol].discrete
            shown = Add(
                *(
                    _over(shown, symbol, discrete, density.xreplace(given), points.xreplace(given))
                    for density, points in draws.pieces(symbol)
                )
            )
        return shown


def _over(inner: Expr, symbol: Symbol, discrete: bool, density: Expr, points: sympy.Tuple) -> Expr:
    weighted = inner * density.xreplace({X: symbol})
    if discrete:
        return sympy.Sum(weighted, (symbol, points[0], points[-1] - 1))
    return sympy.Integral(weighted, (symbol, points[0], points[-1]))


def _at(mean: PendingMean, values: Sequence[Expr]) -> Expr:
    try:
        with precision(BASE_BITS):
            draws = mean.draws.subs(dict(zip(mean.draws.left_over, values)))
            return _checked_mean(draws, mean.criterion)
    except InvalidInput:
        return S.NaN
