"""Classes that are tables of probabilities in symbols, whose formulas are sums over the values."""

from itertools import starmap
from operator import mul

import sympy
from sympy import Expr

from ..._exact.cases.merging import leaves
from ..._exact.cases.polishing import polished
from ..._exact.cases.splitting import CaseSymbols
from ..._exact.containers import Piecewise
from ..._exact.quantities import from_expr, less, to_expr
from ..._exact.tidying import tidy
from ...distributions.categorical import Categorical
from ...distributions.discrete import Bernoulli
from ..cases import split_spec
from ..spec import ProblemSpec


def _costs_by_value(spec: ProblemSpec) -> list[tuple[list[Expr], list[Expr]]]:
    """Return for each value the weighted probabilities, and the expected cost of each decision.

    The list is empty unless every class is a table of probabilities.
    """
    tables = [law.probabilities for law in spec.classes if isinstance(law, Bernoulli | Categorical)]
    if len(tables) != len(spec.classes):
        return []
    rows = (map(to_expr, spec.costs.row(truth, len(tables))) for truth in range(len(tables)))
    decisions = list(zip(*rows))
    found = []
    for value in dict.fromkeys(value for table in tables for value in table):
        weighted = [to_expr(q) * table.get(value, 0) for q, table in zip(spec.priors, tables)]
        found.append((weighted, [sympy.Add(*map(mul, losses, weighted)) for losses in decisions]))
    return found


def sum_of_choices(spec: ProblemSpec) -> Expr | None:
    """Return the error of tables of probabilities under costs, with cases for each value alone.

    None for any other problem, and where one symbol or the assumptions keep the joint cases few.
    """
    values = _costs_by_value(spec)
    if not values or len(spec.free_symbols) < 2 or spec.assumptions:
        return None
    return sympy.Add(*starmap(_error_at_value, values))


def _error_at_value(weighted: list[Expr], costs: list[Expr]) -> Expr:
    """Return the chance of one value and a wrong class. Ties go to the earliest decision."""
    errors = [tidy(sum(weighted) - own) for own in weighted]
    errors += [sympy.S.Zero] * (len(costs) - len(weighted))  # to reject is no error
    cases = []
    for index, error in enumerate(errors):
        is_least = sympy.And(*(tidy(costs[index]) <= tidy(later) for later in costs[index + 1 :]))
        if is_least is not sympy.false:
            cases.append((error, is_least))
        if is_least is sympy.true:
            break
    return Piecewise(*cases, evaluate=False) if len(cases) > 1 else cases[0][0]


def sum_of_minima(spec: ProblemSpec) -> Expr | None:
    """Return the risk of tables of probabilities, as the sum of the least cost at each value.

    Written by cases, it would have several for each value. None for any other problem.
    """
    minima = [_least(spec, costs) for _, costs in _costs_by_value(spec)]
    if not minima:
        return None

    def with_known_signs(case: ProblemSpec, scope: CaseSymbols) -> Expr:
        return scope.restored(polished(sympy.Add(*minima).xreplace(scope.values)))

    return split_spec(spec, with_known_signs)


def _least(spec: ProblemSpec, costs: list[Expr]) -> Expr:
    """Return the Min of some costs, less those that the assumptions show to be no lower."""
    reject = spec.costs.reject
    none_is_negative = spec.costs.loss is None and (reject is None or reject.is_nonnegative)
    if 0 in costs and none_is_negative:
        return sympy.S.Zero

    def job(case: ProblemSpec, scope: CaseSymbols) -> Expr:
        values = [from_expr(cost.xreplace(scope.values)) for cost in costs]
        best = 0
        for index, value in enumerate(values):
            if less(value, values[best]):
                best = index
        return costs[best]

    if not spec.assumptions:
        return sympy.Min(*costs)
    return sympy.Min(*(cost for cost, _ in leaves(split_spec(spec, job))))
