"""How far several densities overlap, without their priors."""

from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from sympy import Add, Expr, Piecewise, S

from .._exact.cases.merging import as_piecewise
from .._exact.cases.splitting import CaseSymbols
from .._exact.computed import NumericConstant
from .._exact.containers import StableResult, in_each_case
from .._exact.prints_as import unguarded
from .._exact.quantities import BASE_BITS, ONE, no_closed_form
from .._numerics import precision
from .._solvers.cases import split_spec
from .._solvers.costs import ZERO_ONE, Costs
from .._solvers.solve import solve
from .._solvers.spec import ProblemSpec
from .._solvers.statistic import on_line_if_possible, reduction_of
from ..distributions.vectors.repeated import Repeated
from ..errors import NoClosedForm, Undecided

MAX_BY_SUBSETS = 7  # classes, whose 120 subsets are each a problem


def densities_of(spec: ProblemSpec, members: tuple[int, ...] | None = None) -> ProblemSpec:
    """Return the problem of some classes, or of all, with equal priors and the default costs."""
    members = members or tuple(range(len(spec.classes)))
    even = replace(
        spec,
        labels=tuple(spec.labels[k] for k in members),
        classes=tuple(spec.classes[k] for k in members),
        priors=(ONE / len(members),) * len(members),
    )
    return even.with_costs(ZERO_ONE)


def overlap(spec: ProblemSpec) -> Expr:
    """Return the integral of the least density."""
    even, count = densities_of(spec), len(spec.classes)
    if count == 1:
        return S.One
    if count == 2:
        return _shortfall(even)
    if not (even.free_symbols or even.is_vector_form):
        even = on_line_if_possible(even)
        with precision(BASE_BITS):
            found = None if even.is_on_line else _in_space(even)
        if found is not None:
            return found
    try:
        return _by_least_density(even)
    except (NoClosedForm, Undecided):
        if even.free_symbols and count > MAX_BY_SUBSETS:
            raise
    with suppress(Undecided):
        if count <= MAX_BY_SUBSETS:
            return _by_subsets(even)
    raise Undecided(
        f"no method gives digits for the overlap of these {count} classes; take fewer of them, or "
        "the marginal of one or two variables, or bound it from above by the affinity"
    )


def l1_distance(spec: ProblemSpec) -> Expr:
    """Return the integral of the largest density less the least."""
    even, count = densities_of(spec), len(spec.classes)
    if count == 1:
        return S.Zero
    if count == 2:
        return in_each_case(lambda error: _held(2 - 4 * error), solve(even).error)
    return _held(count - _shortfall(even) - overlap(even))


def affinity(spec: ProblemSpec) -> Expr:
    """Return the integral of (f_1 f_2 ... f_k)**(1/k)."""
    from .affinities import short_form, transform_of  # it loads NumPy

    def in_one_case(case: ProblemSpec, scope: CaseSymbols) -> Expr:
        return scope.restored(short_form(transform_of(case.classes).affinity()))

    even = densities_of(spec)
    if even.is_vector_form and not isinstance(even.classes[0], Repeated):
        reduction = reduction_of(even)
        if reduction is None:
            raise no_closed_form(even.free_symbols, "this affinity has no formula")
        return reduction.written_out(affinity(reduction.spec))
    if even.free_symbols:
        return as_piecewise(split_spec(even, in_one_case))
    with precision(BASE_BITS):
        return short_form(transform_of(even.classes).affinity())


def _held(difference: Expr) -> Expr:
    """Keep the digits of a difference that is small beside its terms, if they have any number."""
    if difference.has(Piecewise, NumericConstant):
        return difference
    return StableResult(unguarded(difference))


def _shortfall(even: ProblemSpec) -> Expr:
    """Return the number of classes less the integral of the largest density."""
    return in_each_case(lambda error: len(even.classes) * error, solve(even).error)


def _by_least_density(even: ProblemSpec) -> Expr:
    """If it is naming the true class that costs, the best rule names the least density."""
    indices = range(len(even.classes))
    loss = tuple(tuple(S(len(indices) if i == j else 0) for j in indices) for i in indices)
    return solve(even.with_costs(Costs(loss))).risk


def _by_subsets(even: ProblemSpec) -> Expr:
    """The least of some numbers is the alternating sum, over their subsets, of the largest."""
    indices = range(len(even.classes))
    subsets = (subset for size in indices[1:] for subset in combinations(indices, size + 1))
    return _held(Add(*((-1) ** len(s) * _shortfall(densities_of(even, s)) for s in subsets)))


def _in_space(even: ProblemSpec) -> Expr | None:
    """Return the overlap of classes in space, if there is a quicker way than by their costs."""
    from .._solvers.space.reduction import by_support
    from .._solvers.space.solution import SpaceSolution
    from ..distributions.multivariate.normal import all_regular

    if len(by_support(even.classes)) > 1:  # their supports meet in no mass
        return S.Zero
    if even.dimension == 2 and all_regular(even.classes) and len(even.classes) <= MAX_BY_SUBSETS:
        return _by_subsets(even)  # each subset has exact regions
    with suppress(Undecided):
        return SpaceSolution(even).method.overlap()
    return None
