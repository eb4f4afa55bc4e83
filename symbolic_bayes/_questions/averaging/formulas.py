"""Average a formula over one symbol, piece by piece between the edges of its cases."""

from collections.abc import Callable, Iterator

import sympy
from sympy import Add, Expr, Symbol

from ..._exact.cases.merging import as_piecewise, polished
from ..._exact.cases.splitting import CaseSymbols
from ..._exact.constants import NumericIntegral
from ..._exact.containers import StableResult
from ..._exact.forms import substitute
from ..._exact.owen import OwenT
from ..._exact.prints_as import unguarded
from ..._exact.quantities import to_expr
from ..._exact.special import Phi
from ..._exact.tidying import factored, length
from ..._roots.formulas import by_intervals
from ..._roots.terms import Term, X
from ...distributions.evaluation.tails import breakpoints_between
from ...errors import InvalidInput, NoClosedForm, Undecided
from .closed_forms import integral
from .draws import Draws

MAX_LENGTH = 400  # operations; the rules would take seconds on more, and give a page

# Takes a smooth integrand in X, and the ends of its interval with the law's peaks between.
Integrate = Callable[[Expr, list[Expr]], Expr]


def in_closed_form(formula: Expr, draws: Draws, symbol: Symbol) -> Expr | None:
    """Return the mean of a formula over one symbol, if every term has a rule."""
    if length(formula) > MAX_LENGTH:
        return None
    return _mean(formula, draws, symbol, lambda part, points: integral(part, points[0], points[-1]))


def as_integrals(formula: Expr, draws: Draws, symbol: Symbol) -> Expr | None:
    """Return the mean of a formula in just one symbol, as integrals that ``N`` evaluates."""
    return _mean(formula, draws, symbol, lambda part, points: NumericIntegral(part, X, *points))


def _mean(formula: Expr, draws: Draws, symbol: Symbol, integrate: Integrate) -> Expr | None:
    def job(terms: list[Term], scope: CaseSymbols) -> Expr:
        if breach := draws.breach(symbol, terms, scope):
            raise breach  # which leaves this case out
        try:
            in_x = unguarded(substitute(plain, {**scope.values, symbol: X}))
            parts = [integrate(*part) for term in terms for part in _smooth_parts(in_x, term)]
        except InvalidInput as refusal:
            raise NoClosedForm(str(refusal)) from None
        return scope.restored(_shortened(unguarded(Add(*parts))))

    if draws.laws[symbol].discrete:
        return None
    plain = with_logarithms_undone(unguarded(formula))
    try:
        return _guarded(as_piecewise(draws.in_each_case(symbol, job)))
    except (NoClosedForm, Undecided):
        return None


def with_logarithms_undone(formula: Expr) -> Expr:
    """Write each condition c*log(u) > v as one on u, so that its edge has a formula."""

    def undone(relation: sympy.Rel) -> sympy.Basic:
        gap, level = unguarded(relation.lhs - relation.rhs), sympy.Dummy()
        logs = [part for part in gap.atoms(sympy.log) if part.free_symbols]
        if len(logs) != 1 or not (slope := gap.xreplace({logs[0]: level}).diff(level)).is_number:
            return relation
        edge = logs[0].args[0] - sympy.exp(logs[0] - sympy.expand_mul(gap / slope, deep=False))
        return relation.func(sympy.sign(slope) * edge, 0, evaluate=False)

    return formula.replace(lambda part: part.is_Relational, undone)


def _smooth_parts(formula: Expr, term: Term) -> Iterator[tuple[Expr, list[Expr]]]:
    weight, kernel = term
    density = to_expr(weight) * kernel.shown()
    for ends, branch in by_intervals(lambda part: part.resolved(formula), kernel.low, kernel.high):
        if branch.has(sympy.nan):
            raise NoClosedForm("the formula does not hold all over the support")
        if branch != 0:
            yield branch * density, list(map(to_expr, breakpoints_between(kernel, *ends)))


def _shortened(mean: Expr) -> Expr:
    """Let mirror images cancel or join. A product is left in the textbook's form."""
    mean = mean.replace(  # factors have a standard sign
        lambda part: isinstance(part, Phi | OwenT),
        lambda part: part.func(*map(factored, part.args)),
    )
    tails = mean.atoms(Phi)
    mirrored = {
        tail: 1 - tail.complement()
        for tail in tails
        if tail.complement() in tails and not tail.args[0].could_extract_minus_sign()
    }
    for wedge in mean.atoms(OwenT):
        if wedge.args[0].could_extract_minus_sign():
            mirrored[wedge] = OwenT(-wedge.args[0], *wedge.args[1:])
    mean = mean.xreplace(mirrored)
    return mean if mean.is_number or mean.is_Mul else polished(mean)


def _guarded(mean: Expr) -> Expr:
    """Hold a formula whole if it has a difference, which cancels where the error is small."""
    terms = (term for total in mean.atoms(Add) for term in total.args)
    has_difference = any(term.could_extract_minus_sign() for term in terms)
    return StableResult(mean) if has_difference and not mean.is_Piecewise else mean
