"""Run a job on symbolic parameters, and again for each answer to a sign that it cannot prove."""

from collections import deque
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, Generic, NamedTuple, TypeVar, cast

import sympy
from sympy import Basic, Expr, Symbol

from ..._numerics import precision
from ..._numerics.progress import Progress
from ...errors import InvalidInput
from ..forms import substitute
from ..quantities import BASE_BITS, ORACLE, no_closed_form, setting
from ..tidying import factored, length, replaced
from .assumptions import ASSUMED, NO_FACTS, SignAssumptions
from .bisection import is_contradictory
from .signs import (
    ANY,
    NEGATIVE,
    POSITIVE,
    ZERO,
    Fact,
    ImpossibleCase,
    Signs,
    WorkingSymbol,
    is_sum_of_squares,
)

# A run of the job counts as RUN_WORK plus the size of the facts that it starts from. The limit is
# a few seconds' work, and far more cases than anyone would read.
MAX_WORK = 17_000
RUN_WORK = 40
KEPT_ASSUMPTIONS = "positive", "nonnegative", "negative", "nonpositive", "nonzero", "integer"
NO_VALID_VALUES = "no values of the symbols make every class and prior valid; check their signs"

Result = TypeVar("Result")
Formula = TypeVar("Formula", bound=Basic)


@lru_cache(maxsize=1024)
def _working_symbol(symbol: Symbol, name: str, *assumptions: str) -> WorkingSymbol:
    """Return the same one each time, so that later splits find their algebra in the caches."""
    return WorkingSymbol(name, real=True, **dict.fromkeys(assumptions, True))


@dataclass(frozen=True, eq=False)
class CaseSymbols:
    """One case: each user's symbol in terms of working symbols, the way back, and the facts.

    Working symbols carry the signs that are known, so that SymPy simplifies with them.
    ``known`` is what follows from the facts, and ``assumed`` what holds in every case.
    """

    values: dict[Symbol, Expr]
    back: dict[Symbol, Expr]
    facts: tuple[Fact, ...]
    known: SignAssumptions = NO_FACTS
    assumed: SignAssumptions = NO_FACTS

    def restored(self, expr: Formula) -> Formula:
        """Return an expression in the user's own symbols."""
        if isinstance(expr, Expr) and not expr.is_Matrix:
            return replaced(expr, frozenset(self.back.items()))
        return expr.xreplace(self.back)

    def replacing(self, symbol: Symbol, value: Expr) -> "CaseSymbols":
        """Return the scope with a working symbol replaced everywhere."""
        facts = list(self.facts)
        if symbol.is_positive:
            facts.append((symbol, POSITIVE))
        values = {name: substitute(expr, {symbol: value}) for name, expr in self.values.items()}
        facts = [(substitute(expr, {symbol: value}), signs) for expr, signs in facts]
        return replace(self, values=values, facts=tuple(facts))

    def given(self, question: Expr, signs: Signs) -> "CaseSymbols":
        """Return the scope with one more fact, built into the symbols where it can be."""
        if question.is_Symbol and signs in (POSITIVE, NEGATIVE) and not question.is_positive:
            return self._with_sign(question, min(signs))
        if signs == ZERO and (solved := solve_linear(question, self.known)):
            return self.replacing(*solved)
        if signs == ZERO and is_sum_of_squares(question):
            return replace(self, facts=(*self.facts, *((term, ZERO) for term in question.args)))
        return replace(self, facts=(*self.facts, (question, signs)))

    def _with_sign(self, symbol: Symbol, side: int) -> "CaseSymbols":
        """Write a symbol as plus or minus a positive one."""
        kinds = ("positive", "integer") if symbol.is_integer else ("positive",)
        size = _working_symbol(symbol, symbol.name if side > 0 else f"|{symbol.name}|", *kinds)
        back = self.back | {size: side * self.back[symbol]}
        return replace(self, back=back).replacing(symbol, side * size)


def solve_linear(
    expr: Expr, known: SignAssumptions | None = None, avoid: Symbol | None = None
) -> tuple[Symbol, Expr] | None:
    """Solve expr = 0 for a symbol that enters linearly, with a slope that cannot vanish.

    The last such symbol by name is taken, and one with a number for its slope before any other.
    """
    for symbol, slope in _slopes(expr, avoid):
        if slope.is_number or (known and not slope.has(symbol) and 0 not in known.signs_of(slope)):
            return symbol, factored(-expr.xreplace({symbol: 0}) / slope)
    return None


@lru_cache(maxsize=1024)
def _slopes(expr: Expr, avoid: Symbol | None) -> list[tuple[Symbol, Expr]]:
    symbols = sorted(expr.free_symbols - {avoid}, key=lambda one: one.name, reverse=True)
    slopes = [(symbol, expr.diff(symbol)) for symbol in symbols if expr.is_polynomial(symbol)]
    return sorted(slopes, key=lambda pair: not pair[1].is_number)


class CaseSplit(NamedTuple):
    """A question in the user's symbols, with a result or another split for each set of signs."""

    question: Expr
    branches: Sequence[tuple[Signs, Any]]


class _Fork(Exception):
    """Raised through the job when it asks what is not known."""

    def __init__(self, question: Expr, answers: Sequence[Signs]) -> None:
        self.question, self.answers = question, answers


def split(
    symbols: Iterable[Symbol],
    constraints: Iterable[tuple[Expr, bool]],
    job: Callable[[CaseSymbols], Result],
    assumed: Iterable[Fact] = (),
    whole: Container[Expr] = (),
) -> Result | CaseSplit:
    """Return the job's result, or a ``CaseSplit``. A case whose input is invalid is left out.

    Each constraint is an expression that is positive, with whether it may also be 0. The
    symbols in ``whole`` are integers, whether or not they are declared so.
    """
    values = {}
    for symbol in symbols:
        declared = [kind for kind in KEPT_ASSUMPTIONS if symbol.assumptions0.get(kind)]
        if symbol in whole and not symbol.is_integer:
            declared.append("integer")
        values[symbol] = _working_symbol(symbol, symbol.name, *declared)
    facts = [(expr, POSITIVE | ZERO if zero else POSITIVE) for expr, zero in constraints]
    scope = CaseSymbols(
        values,
        back={working: symbol for symbol, working in values.items()},
        facts=tuple((expr.xreplace(values), signs) for expr, signs in (*facts, *assumed)),
    )
    with precision(BASE_BITS):
        try:
            scope = _digested(scope)
        except ImpossibleCase:
            raise InvalidInput(NO_VALID_VALUES) from None
    return split_further(replace(scope, assumed=scope.known), job)


def split_further(
    scopes: CaseSymbols | CaseSplit, job: Callable[[CaseSymbols], Result]
) -> Result | CaseSplit:
    """Run a job in each case of a tree that ``split`` found, and split those where it must."""
    with precision(BASE_BITS), Progress("cases") as bar:
        explorer = _Explorer(job, bar)
        if (found := explorer.explore(scopes)) is None:
            raise explorer.refusal
    return found


@dataclass
class _Node:
    """A case that waits to be run: a scope, and perhaps an answer that is still to be added."""

    scope: CaseSymbols
    answer: Fact | None = None
    outcome: object = None  # the job's result, a split into further nodes, or None if it is empty


class _Explorer(Generic[Result]):
    """Walks the tree of cases level by level, so that too many of them show before most are run."""

    def __init__(self, job: Callable[[CaseSymbols], Result], bar: Progress) -> None:
        self.job, self.bar = job, bar
        self.work, self.refusal = 0, InvalidInput(NO_VALID_VALUES)
        self.waiting: deque[_Node] = deque()

    def explore(self, scopes: CaseSymbols | CaseSplit) -> Result | CaseSplit | None:
        """Return the tree of results, or None if no valid values lie in it."""
        tree = self._queued(scopes)
        while self.waiting:
            node = self.waiting.popleft()
            self.bar.advance()
            with suppress(ImpossibleCase):
                scope = _answered(node.scope, *node.answer) if node.answer else node.scope
                node.outcome = self._run(scope)
        return self._collected(tree)

    def _queued(self, scopes: CaseSymbols | CaseSplit, answer: Fact | None = None) -> object:
        if isinstance(scopes, CaseSplit):
            branches = [(signs, self._queued(part)) for signs, part in scopes.branches]
            return CaseSplit(scopes.question, branches)
        self.waiting.append(_Node(scopes, answer))
        return self.waiting[-1]

    def _run(self, scope: CaseSymbols) -> Result | CaseSplit | None:
        try:
            with setting(ASSUMED, scope.assumed), setting(ORACLE, partial(_answer, scope.known)):
                return self.job(scope)
        except InvalidInput as error:
            self.refusal = error
            return None
        except _Fork as fork:
            question, answers = fork.question, fork.answers
        size = length(question) + sum(length(expr) for expr, _ in scope.facts)
        self.work += len(answers) * (RUN_WORK + size)
        if self.work > MAX_WORK:
            raise no_closed_form(set(scope.values), "there are too many cases for one formula")
        branches = [(signs, self._queued(scope, (question, signs))) for signs in answers]
        return CaseSplit(scope.restored(question), branches)

    def _collected(self, tree: object) -> Result | CaseSplit | None:
        if isinstance(tree, _Node):
            return self._collected(tree.outcome)
        if isinstance(tree, CaseSplit):
            return _joined(tree.question, [(s, self._collected(part)) for s, part in tree.branches])
        return cast(Result | None, tree)


def _joined(
    question: Expr, branches: list[tuple[Signs, Result | CaseSplit | None]]
) -> Result | CaseSplit | None:
    """Return a split without its empty branches. One that is left alone needs no question."""
    branches = [(signs, result) for signs, result in branches if result is not None]
    if len(branches) < 2:
        return branches[0][1] if branches else None
    return CaseSplit(question, branches)


def _answered(scope: CaseSymbols, question: Expr, signs: Signs) -> CaseSymbols:
    """Return a scope with one more fact. Where a sample meets it, the others need no new look."""
    narrower = scope.given(question, signs)
    if narrower.values == scope.values:
        known = scope.known.given(question, signs)
        if known.samples:
            return _with_signed_symbols(replace(narrower, known=known))
    return _digested(narrower)


def _digested(scope: CaseSymbols) -> CaseSymbols:
    """Reduce each fact to one about the question behind it, and give symbols their signs."""
    known = NO_FACTS
    for expr, allowed in sorted(scope.facts, key=lambda fact: length(fact[0])):
        if expr.has(sympy.nan, sympy.zoo):
            raise ImpossibleCase
        signs, question = known.possible_signs(expr)
        if not signs & allowed:
            raise ImpossibleCase
        if signs <= allowed or question is None:
            continue
        possible = frozenset(
            side
            for side in known.signs_of(question)
            if known.given(question, frozenset({side})).signs_of(expr) & allowed
        )
        if not possible:
            raise ImpossibleCase
        if question.is_Symbol and len(possible) == 1:
            return _digested(replace(scope, known=known).given(question, possible))
        if possible == ZERO and (solved := solve_linear(question, known)):
            return _digested(scope.replacing(*solved))
        known = known.given(question, possible).given(expr, allowed)
    if not known.samples and is_contradictory(known.facts):
        raise ImpossibleCase
    return _with_signed_symbols(replace(scope, known=known))


def _with_signed_symbols(scope: CaseSymbols) -> CaseSymbols:
    """0 < a < b makes b positive, though no one fact says so."""
    unsigned = {s for fact in scope.known.facts for s in fact.free_symbols if not s.is_positive}
    for symbol in sorted(unsigned, key=lambda one: one.name):
        if (signs := scope.known.rough_signs(symbol)) in (POSITIVE, NEGATIVE):
            return _digested(scope.given(symbol, signs))
    return scope


def _answer(known: SignAssumptions, expr: Expr, zero_matters: bool) -> int:
    """Return the sign of an expression, or fork on the simplest question that bears on it."""

    def outcome(signs: Signs) -> Signs:
        return signs if zero_matters else frozenset(side or -1 for side in signs)

    signs, question = known.possible_signs(expr)
    if not signs:
        raise ImpossibleCase
    if len(outcome(signs)) == 1:
        return min(outcome(signs))
    assert question is not None
    # Signs of the question that settle the expression alike make one case.
    groups: dict[object, Signs] = {}
    for side in sorted(known.signs_of(question), reverse=True):
        result = outcome(known.given(question, frozenset({side})).rough_signs(expr))
        key = result if len(result) == 1 else side
        groups[key] = groups.get(key, frozenset()) | {side}
    answers: list[Signs] = []
    for group in groups.values():  # "not 0" is no inequality, so it is two cases
        answers += [POSITIVE, NEGATIVE] if group == ANY - ZERO else [group]
    if len(answers) == 1:
        answers = [frozenset({side}) for side in answers[0]]
    raise _Fork(question, answers)
