"""A rule for several observations that speaks only of their sufficient statistic."""

from dataclasses import replace

import sympy
from sympy import Expr
from sympy.core.relational import Relational

from .._solvers.spec import ProblemSpec
from .._solvers.statistic import Reduction, reduction_of
from ..distributions.independent import Independent
from .rules import GivenRule


def on_statistic(spec: ProblemSpec, rule: GivenRule) -> tuple[Reduction, GivenRule] | None:
    """Return the problem in its statistic, and the same rule there, if there is one."""
    is_product = spec.is_vector_form or isinstance(spec.classes[0], Independent)
    if not is_product or not rule.conditions or rule.scores:
        return None
    reduction = reduction_of(spec)
    if reduction is None or reduction.statistic.definitions or reduction.spec.dimension > 1:
        return None
    relations = set().union(*(condition.atoms(Relational) for condition in rule.conditions))
    changed = {}
    for relation in relations:
        gap = _in_statistic(relation.lhs - relation.rhs, spec, reduction)
        if gap.has(*spec.variables):
            return None
        constant, rest = gap.as_independent(*reduction.spec.variables, as_Add=True)
        changed[relation] = relation.func(rest, -constant, evaluate=False)
    conditions = [condition.xreplace(changed) for condition in rule.conditions]
    return reduction, replace(rule, conditions=conditions, locate=None)


def _in_statistic(gap: Expr, spec: ProblemSpec, reduction: Reduction) -> Expr:
    """Write a formula in the statistic, where it holds that whole or is a multiple of it."""
    statistic, (t,) = reduction.statistic.formula, reduction.spec.variables
    factor, varying = statistic.as_independent(*spec.variables, as_Add=False)
    written = gap.xreplace({varying: t / factor})
    if spec.is_vector_form or not written.has(*spec.variables):
        return written
    first = min(statistic.free_symbols.intersection(spec.variables), key=str)
    multiple = sympy.cancel(gap.diff(first) / statistic.diff(first))
    return multiple * t + sympy.expand_mul(gap - multiple * statistic)
