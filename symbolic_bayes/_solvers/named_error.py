"""The error in named parts: the distance between two normals, the boundaries, and what repeats."""

from collections.abc import Sequence
from dataclasses import replace

from sympy import Expr, S, Symbol

from .._exact.cases.merging import as_piecewise
from .._exact.cases.polishing import polished
from .._exact.cases.splitting import CaseSymbols
from .._exact.containers import Piecewise
from .._exact.forms import substitute
from .._exact.naming import NamedParts, numbered, unused_stem, values_of, with_repeats_named
from .._exact.prints_as import unguarded
from .._exact.quantities import from_expr, sign
from .._exact.tidying import length
from ..distributions.continuous import Normal
from ..distributions.continuous.whole_line import is_normal
from .cases import split_spec
from .line.rendering import boundary_stem
from .line.solution import Case
from .solution import Solution
from .solve import solve
from .spec import ProblemSpec
from .statistic import DISTANCE_STEMS, reduction_of
from .vector_solution import ReducedSolution, UnreducedSolution

MAX_UNNAMED = 12  # operations; a formula so short is best left whole
MAX_BOUNDARIES = 24  # with more, their definitions would be no shorter than the formula
WORTH_OF_MEANING = 1.25  # names that mean something may make a formula this much longer
MAX_DIMENSION = 6  # of a covariance that is inverted in SymPy, to write out the distance


def error_in_parts(solution: Solution) -> NamedParts:
    """Return the shortest way to write the error, with names that the problem does not use."""
    taken = {*solution.spec.all_symbols, *solution.spec.variables}
    if isinstance(solution, UnreducedSolution):
        return NamedParts(solution.error, {})
    if not isinstance(solution, ReducedSolution):
        return _in_parts(solution, taken)
    reduction = solution.reduction
    given = {line.lhs: line.rhs for line in reduction.statistic.definitions}
    if given:
        return with_repeats_named(NamedParts(solution.reduced.error, given), taken)
    return _in_parts(solution.reduced, taken)


def _in_parts(solution: Solution, taken: set[Symbol]) -> NamedParts:
    whole = NamedParts(solution.error, {})
    if max(map(length, values_of(whole.formula))) <= MAX_UNNAMED:
        return whole
    meaningful = _by_distance(solution, taken)
    if meaningful is None and solution.line is not None:
        meaningful = _by_boundaries(solution.line.cases, solution.spec.variables[0], taken)
    mechanical = with_repeats_named(whole, taken)
    if meaningful is not None:
        meaningful = with_repeats_named(meaningful, taken)
        if meaningful.size() <= WORTH_OF_MEANING * mechanical.size():
            return meaningful
    return mechanical if mechanical.definitions else whole


def _by_distance(solution: Solution, taken: set[Symbol]) -> NamedParts | None:
    """Return the error in Mahalanobis's distance, if it is of two normals of one covariance."""
    spec = solution.spec
    if len(spec.classes) != 2 or spec.dimension > MAX_DIMENSION or solution.error.is_Piecewise:
        return None
    if (reduction := reduction_of(spec)) is None:
        return None
    first, second = reduction.spec.classes
    if not (is_normal(first) and is_normal(second) and first.sd == second.sd):
        return None
    name = Symbol(unused_stem(DISTANCE_STEMS, taken), positive=True)
    error = solve(replace(reduction.spec, classes=(Normal(0, 1), Normal(name, 1)))).error
    if error.is_Piecewise:
        return None
    signed = (first.mean - second.mean) / first.sd

    def distance(_: ProblemSpec, scope: CaseSymbols) -> Expr:
        gap = signed.xreplace(scope.values)
        return scope.restored(polished(sign(from_expr(gap)) * gap))

    return NamedParts(error, {name: as_piecewise(split_spec(reduction.spec, distance))})


def _in_boundaries(case: Case) -> Expr:
    """Return the error of a case in the names of its boundaries, unless it is short without."""
    if case.named_error is None or length(case.error) <= MAX_UNNAMED:
        return case.error
    return case.named_error


def _by_boundaries(cases: Sequence[Case], x: Symbol, taken: set[Symbol]) -> NamedParts | None:
    """Return the error in the boundaries. One that several cases share has one name."""
    formulas = list(map(_in_boundaries, cases))
    used = [
        {name: unguarded(p) for name, p in zip(case.names, case.boundaries) if formula.has(name)}
        for case, formula in zip(cases, formulas)
    ]
    points = list(dict.fromkeys(p for own in used for p in own.values() if length(p) > 1))
    if not 0 < len(points) <= MAX_BOUNDARIES:
        return None
    others = {symbol for symbol in taken if symbol.name != x.name}  # x_1 may stand beside x
    stem = unused_stem((boundary_stem(x), *"tuc"), others)
    names = dict(zip(points, numbered(stem, len(points))))
    values: list[Expr] = [
        substitute(formula, {name: names.get(p, p) for name, p in own.items()})
        for formula, own in zip(formulas, used)
    ]
    conditions = [*(case.condition for case in cases[:-1]), S.true]
    formula = Piecewise(*zip(values, conditions), evaluate=False) if cases[1:] else values[0]
    return NamedParts(formula, {name: point for point, name in names.items()})
