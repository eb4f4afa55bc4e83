"""Discriminants and boundary equations, which follow from the densities alone in any dimension."""

from collections.abc import Hashable, Iterable, Sequence

import sympy
from sympy import Add, Expr, S, Symbol

from .._exact.cases.polishing import polished
from .._exact.cases.splitting import CaseSymbols
from .._exact.containers import in_each_case, with_stable_constants
from .._exact.forms import piecewise, split_logarithm
from .._exact.identities import with_logarithms_split
from .._exact.logarithms import with_short_logarithms
from .._exact.quantities import ORACLE, from_expr, to_expr
from .._exact.tidying import mask, shortest, unmasked
from ..distributions.distribution import Distribution
from .cases import split_spec
from .spec import ProblemSpec


def discriminant(spec: ProblemSpec, label: Hashable) -> Expr:
    """Return log(q f) for one class."""
    index = spec.index_of(label)
    if spec.priors[index] == 0:
        return S.NegativeInfinity
    log_prior = sympy.log(to_expr(spec.priors[index]))
    log_density = spec.classes[index].log_density(*spec.variables)
    total = in_each_case(lambda value: with_short_logarithms(log_prior + value), log_density)
    return with_stable_constants(total)


def boundary_equation(spec: ProblemSpec, first: Hashable, second: Hashable) -> sympy.Eq:
    """Return difference = 0, where the difference is positive if ``first`` is the better."""
    chosen, rival = spec.decision_index(first), spec.decision_index(second)
    cost_differences, savings = {}, {}
    for truth, prior in enumerate(spec.priors):
        cost_difference = spec.cost(truth, rival) - spec.cost(truth, chosen)
        saving = to_expr(prior * cost_difference)
        if saving != 0:
            cost_differences[truth], savings[truth] = to_expr(cost_difference), saving
    opposed = _opposed_pair(cost_differences, chosen, rival)
    if opposed is None:
        difference = Add(
            *(saving * spec.classes[i].density(*spec.variables) for i, saving in savings.items())
        )
    else:
        gaining, losing = opposed
        odds = -savings[gaining] / savings[losing]
        difference = _log_ratio(spec.classes[gaining], spec.classes[losing], odds, spec.variables)
        difference = _with_short_coefficients(difference, spec)
    return sympy.Eq(with_stable_constants(difference), 0, evaluate=False)


def _with_short_coefficients(difference: Expr, spec: ProblemSpec) -> Expr:
    """Shorten the coefficient of each function of the point, by the signs of the parameters."""
    is_within_a_case = ORACLE.get() is not None
    if is_within_a_case or not spec.free_symbols or difference.has(sympy.Piecewise):
        return difference
    if spec.is_vector_form:  # only its constant terms are scalars, and it has no cases
        point = (sympy.MatrixExpr, *spec.variables)
        terms = Add.make_args(difference)
        return Add(*(term if term.has(*point) else polished(term) for term in terms))

    def gathered(expr: Expr) -> Expr:
        coefficients = _coefficients(Add.make_args(expr), spec.variables)
        return Add(*(polished(c) * function for function, c in coefficients.items()))

    def job(case: ProblemSpec, scope: CaseSymbols) -> Expr:
        whole = difference.xreplace(scope.values)
        terms = Add.make_args(with_logarithms_split(whole))
        in_parts = Add(*(sympy.expand_mul(term, deep=False) for term in terms))
        return scope.restored(shortest(gathered(whole), gathered(in_parts)))

    short = split_spec(spec, job)
    return short if isinstance(short, Expr) else difference


def _coefficients(terms: Iterable[Expr], variables: Sequence[Symbol]) -> dict[Expr, Expr]:
    """Return the coefficient of each function of the variables, in a sum of terms."""
    coefficients = {S.One: S.Zero}
    for term in terms:
        coefficient, function = term.as_independent(*variables, as_Add=False)
        coefficients[function] = coefficients.get(function, S.Zero) + coefficient
    return coefficients


def _opposed_pair(
    cost_differences: dict[int, Expr], chosen: int, rival: int
) -> tuple[int, int] | None:
    """If just two classes matter, return the one that gains by a choice and the one that loses.

    A boundary needs cost differences of opposite signs, so the larger is the gain. Where symbols
    hide which that is, a mistake is taken to cost more than the right decision.
    """
    if len(cost_differences) != 2:
        return None
    gaining, losing = cost_differences
    lead = cost_differences[gaining] - cost_differences[losing]
    if lead.is_negative:
        gaining, losing = losing, gaining
    elif not lead.is_positive:
        if lead == 0 or cost_differences.keys() != {chosen, rival}:
            return None
        gaining, losing = chosen, rival
    if cost_differences[gaining].is_negative or cost_differences[losing].is_positive:
        return None
    return gaining, losing


def _log_ratio(
    first: Distribution, second: Distribution, odds: Expr, variables: Sequence[Symbol]
) -> Expr:
    """Return log(odds * first/second), or for classes of two ranks something of its sign."""
    if (short := first.log_ratio_expr(second, from_expr(odds), variables)) is not None:
        return short
    if first.rank < second.rank:
        return -_squared_offset(first, variables)
    if first.rank > second.rank:
        return _squared_offset(second, variables)
    logs = [_on_support(law.log_density(*variables)) for law in (first, second)]
    difference = logs[0] - logs[1] + split_logarithm(odds)
    return difference if difference.has(sympy.Piecewise) else _collected(difference, variables)


def _squared_offset(singular: Distribution, variables: Sequence[Symbol]) -> Expr:
    """Return what is 0 on the subspace of a singular class, where it wins, and positive off it."""
    equations = sympy.And.make_args(singular.affine_support(*variables))
    return Add(*((equation.lhs - equation.rhs) ** 2 for equation in equations))


def _on_support(log_density: Expr) -> Expr:
    """Drop the branch of a log density that is off its support."""
    if log_density.is_Add:
        return Add(*map(_on_support, log_density.args))
    if not log_density.is_Piecewise:
        return log_density
    finite = [pair for pair in log_density.args if pair.expr is not S.NegativeInfinity]
    *branches, (last, _) = finite
    return piecewise([*branches, (last, True)]) if branches else _on_support(last)


def _collected(difference: Expr, variables: Sequence[Symbol]) -> Expr:
    """Expand in the variables, and join the constant logarithms into one."""
    parts: list[Expr] = []
    under_logarithm = S.One
    for term in Add.make_args(difference):
        power, rest = term.as_coeff_Mul()
        if isinstance(rest, sympy.log) and abs(power) == 1 and not rest.has(*variables):
            under_logarithm *= rest.args[0] ** power
            continue
        masks: dict[Expr, Expr] = {}
        hidden = term.xreplace({log: mask(log, masks) for log in term.atoms(sympy.log)})
        expanded = sympy.expand(hidden, power_base=False, power_exp=False)  # the logs stay factored
        parts += Add.make_args(unmasked(expanded, masks))
    coefficients = _coefficients(parts, variables)
    coefficients[S.One] += sympy.log(under_logarithm)
    return Add(*(with_short_logarithms(c) * function for function, c in coefficients.items()))
