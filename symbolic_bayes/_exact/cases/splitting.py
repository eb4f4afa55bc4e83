"""Run a job on symbolic parameters, and run it again for each answer to each sign that it cannot prove."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import sympy
from sympy import Dummy, Expr, Symbol

from ..._numerics import precision
from ..._solvers.spec import ProblemSpec
from ...errors import InvalidInput
from ..forms import substitute
from ..quantities import BASE_BITS, ORACLE, Value, no_closed_form, symbols_in, to_expr
from ..tidying import factored, length
from .assumptions import ANY, NEGATIVE, POSITIVE, ZERO, SignAssumptions, Signs, knowing

MAX_WORK = (
    17_000  # runs of the job, each counted as 40 plus the size of the facts that it starts from
)
KEPT = "positive", "nonnegative", "negative", "nonpositive", "nonzero", "integer"


@lru_cache(maxsize=1024)
def _working_symbol(symbol: Symbol, *assumptions: str) -> Dummy:
    """The same one each time, so that later splits of a problem find their algebra in the caches."""
    return Dummy(symbol.name, real=True, **dict.fromkeys(assumptions, True))


@dataclass(frozen=True)
class Scope:
    """One case: each user's symbol as an expression in working symbols, the way back, and the facts.

    Working symbols carry the signs that are known, so that SymPy simplifies with them.
    """

    values: dict[Symbol, Expr]
    back: dict[Symbol, Expr]
    facts: tuple[tuple[Expr, Signs], ...]

    def restored(self, expr: Any) -> Any:
        """Return an expression in the user's own symbols."""
        return expr.xreplace(self.back)

    def replacing(self, symbol: Symbol, value: Expr) -> "Scope":
        """Return the scope with a working symbol replaced everywhere."""
        facts = [*self.facts, *([(symbol, POSITIVE)] if symbol.is_positive else [])]
        return replace(
            self,
            values={name: substitute(expr, {symbol: value}) for name, expr in self.values.items()},
            facts=tuple((substitute(expr, {symbol: value}), signs) for expr, signs in facts),
        )

    def given(self, question: Expr, signs: Signs, knowledge: SignAssumptions) -> "Scope":
        """Return the scope with one more fact, built into the symbols where it can be."""
        if question.is_Symbol and signs in (POSITIVE, NEGATIVE) and not question.is_positive:
            (side,) = signs
            size = _working_symbol(question, "positive", *["integer"] * bool(question.is_integer))
            return replace(self, back=self.back | {size: side * self.back[question]}).replacing(
                question, side * size
            )
        if signs == ZERO and (solved := solve_linear(question, knowledge)):
            return self.replacing(*solved)
        return replace(self, facts=(*self.facts, (question, signs)))


def solve_linear(
    expr: Expr, knowledge: SignAssumptions | None = None, avoid: Symbol | None = None
) -> tuple[Symbol, Expr] | None:
    """Solve expr = 0 for a symbol that enters linearly, with a slope that cannot vanish."""
    options = []
    for symbol in sorted(expr.free_symbols - {avoid}, key=lambda symbol: symbol.name, reverse=True):
        linear = expr.is_polynomial(symbol) and not (slope := expr.diff(symbol)).has(symbol)
        if linear and (slope.is_number or (knowledge and 0 not in knowledge.judge(slope).signs)):
            options.append(
                (not slope.is_number, symbol, factored(-expr.xreplace({symbol: 0}) / slope))
            )
    return min(options, key=lambda option: option[0])[1:] if options else None


class Split(NamedTuple):
    """A question in the user's symbols, and for each set of its signs a result or a ``Split``."""

    question: Expr
    branches: Sequence[tuple[Signs, Any]]


class _Fork(Exception):
    """Raised through the job when it asks what is not known: the question, and the answers to try."""


class _Impossible(Exception):
    """The facts contradict each other."""


def constraints_of(classes: Iterable[Any], priors: Iterable[Value] = ()) -> list[tuple[Expr, bool]]:
    """Return what must be positive for the classes and priors to be valid, each with whether 0 will do."""
    own = [constraint for part in classes for constraint in getattr(part, "constraints", list)()]
    return own + [(to_expr(prior), False) for prior in priors if symbols_in(prior)]


def split(
    symbols: Iterable[Symbol],
    constraints: Iterable[tuple[Expr, bool]],
    job: Callable[[Scope], Any],
    assumed: Iterable[tuple[Expr, Signs]] = (),
) -> Any:
    """Return the job's result, or a ``Split``. A case whose input is invalid is left out."""
    values = {
        s: _working_symbol(s, *(kind for kind in KEPT if getattr(s, f"is_{kind}"))) for s in symbols
    }
    facts = tuple(
        (expr.xreplace(values), POSITIVE | ZERO if closed else POSITIVE)
        for expr, closed in constraints
    )
    facts += tuple((expr.xreplace(values), signs) for expr, signs in assumed)
    explorer = _Explorer(job)
    with precision(BASE_BITS):
        found = explorer.explore(
            Scope(values, {dummy: symbol for symbol, dummy in values.items()}, facts)
        )
    if found is None:
        raise explorer.refusal
    return found


def split_spec(spec: ProblemSpec, job: Callable[[ProblemSpec, Scope], Any], *others: Symbol) -> Any:
    """Run a job on the spec of each case. ``scope.restored`` gives the user's symbols back."""
    symbols = sorted(spec.free_symbols | set(others), key=str)
    constraints = constraints_of(spec.classes, spec.priors)
    return split(symbols, constraints, lambda scope: job(spec.subs(scope.values), scope))


class _Explorer:
    def __init__(self, job: Callable[[Scope], Any]) -> None:
        self.job, self.work = job, 0
        self.refusal = InvalidInput(
            "no values of the symbols make every class and prior valid; check their signs"
        )

    def explore(self, scope: Scope) -> Any:
        self.work += 40 + sum(length(expr) for expr, _ in scope.facts)
        if self.work > MAX_WORK:
            raise no_closed_form(set(scope.values), "there are too many cases for one formula")
        try:
            scope, knowledge = _digested(scope)
            token = ORACLE.set(lambda expr, zero_matters: _answer(knowledge, expr, zero_matters))
            try:
                return self.job(scope)
            finally:
                ORACLE.reset(token)
        except _Impossible:
            return None
        except InvalidInput as error:
            self.refusal = error
            return None
        except _Fork as fork:
            question, answers = fork.args
        found = (
            (signs, self.explore(scope.given(question, signs, knowledge))) for signs in answers
        )
        branches = [(signs, result) for signs, result in found if result is not None]
        if len(branches) < 2:
            return branches[0][1] if branches else None
        return Split(scope.restored(question), branches)


def _digested(scope: Scope) -> tuple[Scope, SignAssumptions]:
    """Reduce each fact to one about the question behind it."""
    knowledge = knowing(frozenset())
    for expr, allowed in sorted(scope.facts, key=lambda fact: length(fact[0])):
        if expr.has(sympy.nan, sympy.zoo):
            raise _Impossible
        signs, question = knowledge.judge(expr)
        if not signs & allowed:
            raise _Impossible
        if signs <= allowed or question is None:
            continue
        possible = frozenset(
            s for s in ANY if knowledge.given(question, frozenset({s})).judge(expr).signs & allowed
        )
        possible &= knowledge.judge(question).signs
        if not possible:
            raise _Impossible
        if question.is_Symbol and len(possible) == 1:
            return _digested(scope.given(question, possible, knowledge))
        if possible == ZERO and (solved := solve_linear(question, knowledge)):
            return _digested(scope.replacing(*solved))
        knowledge = knowledge.given(question, possible).given(expr, allowed)
    return scope, knowledge


def _answer(knowledge: SignAssumptions, expr: Expr, zero_matters: bool) -> int:
    def outcome(signs: Signs) -> Signs:
        return signs if zero_matters else frozenset(side or -1 for side in signs)

    signs, question = knowledge.judge(expr)
    if not signs:
        raise _Impossible
    if len(outcome(signs)) == 1:
        return min(outcome(signs))
    assert question is not None
    groups: dict[object, Signs] = {}
    for side in sorted(knowledge.judge(question).signs, reverse=True):
        result = outcome(knowledge.given(question, frozenset({side})).judge(expr).signs)
        key = result if len(result) == 1 else side
        groups[key] = groups.get(key, frozenset()) | {side}
    answers = [
        part
        for group in groups.values()
        for part in ((POSITIVE, NEGATIVE) if group == ANY - ZERO else [group])
    ]
    raise _Fork(
        question, answers if len(answers) > 1 else [frozenset({side}) for side in answers[0]]
    )
