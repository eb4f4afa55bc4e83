"""Evaluate a rule: exactly if some method applies, and otherwise by simulation."""

from dataclasses import replace

import sympy
from sympy import Expr
from sympy.core.relational import Relational

from .._exact.cases.merging import leaves
from .._exact.cases.splitting import CaseSymbols
from .._exact.computed import NumericConstant
from .._exact.quantities import BASE_BITS
from .._inputs.options import read_seed, read_tolerance
from .._numerics import bits_for, precision
from .._solvers.cases import check_assumptions, read_assumptions
from .._solvers.solve import solve
from .._solvers.spec import ProblemSpec
from .._solvers.statistic import Reduction, reduction_of
from ..distributions.independent import Independent
from ..errors import InvalidInput, NoClosedForm, Undecided
from .bayes_rules import RuleOfProblem
from .evaluation import Evaluation
from .reading import read_rule
from .rules import GivenRule, tabulated
from .tally import FlawedRule, Tally

TRIAL_DIGITS = 18  # enough for a double; an integral with no digits is left to simulation


def evaluate(
    spec: ProblemSpec, given: object, assume: object, tolerance: object, seed: object
) -> Evaluation:
    """Return the record of a rule. The arguments are those of ``Problem.evaluate``."""
    largest_error, rng = read_tolerance(tolerance), read_seed(seed)
    with precision(BASE_BITS):
        rule = read_rule(given, spec)
    found = None
    if isinstance(given, RuleOfProblem) and rule.mass is None and not rule.scores:
        found = _both_on_statistic(spec, given, assume)
    found = found or evaluate_exactly(spec, rule, assume)
    if found is not None:
        return found
    from .simulation import estimate_table  # it loads SciPy

    table, error = estimate_table(spec, rule, largest_error, rng, aimed=True)
    simulated = replace(rule, mass=tabulated(sympy.ImmutableMatrix(table)))
    return Evaluation(spec, simulated, error.standard_error)


def _both_on_statistic(
    spec: ProblemSpec, given: RuleOfProblem, assume: object
) -> Evaluation | None:
    """Evaluate a problem's rule on the line, if one statistic serves its classes and these."""
    own, count = given.solution.spec, len(spec.classes)
    if spec.is_on_line or spec.is_vector_form or own.variables != spec.variables:
        return None
    with precision(BASE_BITS):
        reduction = reduction_of(replace(spec, classes=spec.classes + own.classes), own.all_symbols)
        if reduction is None or not reduction.spec.is_on_line:
            return None
        both = reduction.spec
        line = replace(both, classes=both.classes[:count])
        own = replace(own, classes=both.classes[count:], variables=both.variables)
        rule = read_rule(given._replace(solution=solve(own)), line)
    found = evaluate_exactly(line, rule, assume)
    return found and Evaluation(found.spec, rule, statistic=reduction.statistic.formula)


@read_rule.register
def _read_evaluation(found: Evaluation, spec: ProblemSpec) -> GivenRule:
    """A record stands for its rule, as that of ``best_linear`` does."""
    is_reversed = found.spec.labels[::-1] == spec.labels
    return read_rule(found.regions if is_reversed else found.rule, spec)


def evaluate_exactly(
    spec: ProblemSpec, rule: GivenRule, assume: object = None
) -> Evaluation | None:
    """Return the record of a rule; None if no method gives the digits of its error."""
    if assume is not None:
        more = read_assumptions(assume, spec.free_symbols | rule.symbols(spec))
        spec = spec.assuming([*spec.assumptions, *more])
        check_assumptions(spec)
    found = Evaluation(spec, rule)
    with precision(BASE_BITS):
        reduced = _on_statistic(spec, rule)
    if reduced is not None:
        reduction, smaller = reduced
        found = Evaluation(reduction.spec, smaller, statistic=reduction.statistic.formula)
    elif spec.is_vector_form:
        raise InvalidInput(
            "these classes list no variables, so the rule must be a condition on their statistic; "
            "or evaluate it on the reduced problem"
        )
    if rule.needs_check:
        _check_regions(found)
    try:
        for number in found.error.atoms(NumericConstant):
            number.ball(bits_for(TRIAL_DIGITS))
    except (NoClosedForm, Undecided):
        if found.parameters:
            raise
        return None
    return found


def _check_regions(found: Evaluation) -> None:
    def flaw(tally: Tally, scope: CaseSymbols | None) -> str:
        try:
            tally.check_regions()
        except FlawedRule as refusal:
            return str(refusal)
        return ""

    for words, case in leaves(found.in_each_case(flaw)):
        if words and case is sympy.true:
            raise InvalidInput(words)
        if words:
            raise InvalidInput(f"if {case}, {words}, or exclude that case with assume=")


def _on_statistic(spec: ProblemSpec, rule: GivenRule) -> tuple[Reduction, GivenRule] | None:
    """Return the problem in its statistic, and the rule there, if it speaks of nothing else."""
    is_product = spec.is_vector_form or isinstance(spec.classes[0], Independent)
    if not is_product or not rule.conditions or rule.scores:
        return None
    reduction = reduction_of(spec, rule.symbols(spec))
    if reduction is None or reduction.statistic.definitions:
        return None
    if isinstance(reduction.statistic.formula, sympy.Tuple):  # a rule in several is left as it is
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
