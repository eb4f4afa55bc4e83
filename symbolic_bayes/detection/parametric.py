"""Ask a question of two classes once for each case of their symbols, and join the answers."""

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import TypeVar

import sympy
from sympy import Expr, S, Symbol

from .._exact.cases.merging import as_piecewise, by_case, leaves, mapped
from .._exact.cases.relations import Assumption
from .._exact.cases.splitting import CaseSplit, CaseSymbols
from .._exact.quantities import BASE_BITS, no_closed_form
from .._numerics import precision
from .._solvers.cases import split_spec
from .._solvers.spec import ProblemSpec
from .choice import hypotheses_of
from .goals import LOG_LEVEL, Target
from .hypotheses import Hypotheses
from .results import READINGS, Test, rewritten

Result = TypeVar("Result")


def given_positive(spec: ProblemSpec, quantities: Iterable[Expr]) -> ProblemSpec:
    """Return the spec with the further assumption that some expressions in symbols are positive."""
    further = [Assumption(expr, S.Zero, sympy.Gt) for expr in quantities if expr.free_symbols]
    return spec.assuming([*spec.assumptions, *further])


def over_cases(
    spec: ProblemSpec, job: Callable[[Hypotheses, CaseSymbols], Result], *arguments: Expr
) -> Result | CaseSplit:
    """Run a job on each case of the symbols in the classes and in some further arguments."""
    symbols = sympy.Tuple(*arguments).free_symbols - set(spec.variables)
    if not symbols and not spec.free_symbols:
        with precision(BASE_BITS):
            return job(hypotheses_of(spec), CaseSymbols({}, {}, ()))
    tree = split_spec(
        spec, lambda case, scope: job(hypotheses_of(case), scope), *symbols, LOG_LEVEL
    )
    require_free_of(tree, LOG_LEVEL)
    return tree


def require_free_of(tree: object, unknown: Symbol) -> None:
    """Refuse cases that depend on an unknown of our own, which the user cannot give a value."""
    if any(condition.has(unknown) for _, condition in leaves(tree)):
        raise no_closed_form({unknown}, "the formula changes along the ROC")


def formula(spec: ProblemSpec, question: Callable[..., Expr], *arguments: Expr) -> Expr:
    """Return ``question(hypotheses, *arguments)`` as one formula over all the cases."""

    def job(hypotheses: Hypotheses, scope: CaseSymbols) -> Expr:
        own = (argument.xreplace(scope.values) for argument in arguments)
        return scope.restored(question(hypotheses, *own))

    return joined(over_cases(spec, job, *arguments))


def joined(tree: Expr | CaseSplit) -> Expr:
    """Return the formulas of all the cases as one."""
    return tree if isinstance(tree, Expr) and tree.is_number else as_piecewise(tree)


def test_for(spec: ProblemSpec, goal: Target) -> Test:
    """Return the test that meets a goal, for every admissible value of the symbols."""
    if not spec.free_symbols and not goal.free_symbols:
        with precision(BASE_BITS):
            return hypotheses_of(spec).test(goal)

    def job(hypotheses: Hypotheses, scope: CaseSymbols) -> Test:
        test = hypotheses.test(goal.substituted(scope.values))
        return rewritten(test, scope.restored, scope.restored)

    tests = over_cases(spec, job, goal.size, goal.weight)
    informative = _without_coins(tests)

    def region(member: Callable[[Test], sympy.Basic]) -> sympy.Basic:
        return by_case(mapped(informative, member))

    null, other = spec.labels
    return Test(
        spec,
        **{name: as_piecewise(mapped(tests, attrgetter(name))) for name in READINGS},
        boundaries=region(attrgetter("boundaries")),
        regions={
            null: region(lambda test: test.regions[null]),
            other: region(lambda test: test.regions[other]),
        },
        tie_region=region(attrgetter("tie_region")),
        tie_probability=as_piecewise(mapped(informative, attrgetter("tie_probability"))),
    )


def _is_coin(test: Test) -> bool:
    """Whether a test ignores the data, as it does if the classes are the same."""
    return bool(test.threshold == 1 and test.false_alarm == test.detection)


def _without_coins(tree: Test | CaseSplit) -> Test | CaseSplit:
    """Let a neighbouring case serve where the classes are the same, as there every test is best."""
    if not isinstance(tree, CaseSplit):
        return tree
    kept, coin_signs = [], frozenset[int]()
    for signs, branch in tree.branches:
        branch = _without_coins(branch)
        if isinstance(branch, Test) and _is_coin(branch):
            coin_signs |= signs
        else:
            kept.append((signs, branch))
    is_randomised = (case.tie_probability != 0 for _, own in kept for case, _ in leaves(own))
    if not kept or any(is_randomised):  # a probability on a tie may be 0/0 there
        return tree
    (signs, first), *rest = kept
    return CaseSplit(tree.question, [(signs | coin_signs, first), *rest]) if rest else first
