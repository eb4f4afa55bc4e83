"""The laws from which symbols are drawn, and whether the problem is valid all over them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import sympy
from sympy import Expr, Rational, S, Symbol

from ..._exact.cases.merging import leaves
from ..._exact.cases.relations import SIGNS_OF, Assumption
from ..._exact.cases.signs import Fact
from ..._exact.cases.splitting import CaseSplit, CaseSymbols, split
from ..._exact.forms import substitute
from ..._exact.quantities import ONE, Value, less, to_expr
from ..._numerics.caching import cached_property
from ..._roots.formulas import by_intervals
from ..._roots.terms import Term, X
from ..._solvers.cases import constraints_of
from ..._solvers.spec import ProblemSpec
from ...distributions.evaluation.tails import breakpoints_between
from ...distributions.univariate import Univariate
from ...errors import InvalidInput, NoClosedForm

Result = TypeVar("Result")
Laws = Mapping[Symbol, Univariate]
DECLARED_SIGNS = {"nonnegative": sympy.Ge, "nonpositive": sympy.Le}
OFF_CENTRE = Rational(500, 1009)  # a share of an interval that leads to no round number


class LawPiece(NamedTuple):
    """A weighted kernel of a law: its density in ``X``, and its ends with any peaks between.

    For a count, the upper end is the first value that is left out.
    """

    density: Expr
    points: sympy.Tuple

    @property
    def inner_point(self) -> Expr:
        """A peak, or else some point between the ends."""
        low, *peaks, high = self.points
        if peaks:
            return peaks[len(peaks) // 2]
        if low.is_infinite:
            return S.Zero if high.is_infinite else high - 1
        return low + 1 if high.is_infinite else (low + high) / 2


@dataclass(frozen=True, eq=False)
class Draws:
    """A problem and the laws of some of its symbols. A law depends only on earlier symbols."""

    spec: ProblemSpec
    laws: Laws

    @cached_property
    def symbols(self) -> set[Symbol]:
        """All the symbols of the problem and of the laws."""
        return self.spec.all_symbols.union(
            self.laws, *(law.free_symbols for law in self.laws.values())
        )

    @property
    def left_over(self) -> list[Symbol]:
        """The symbols that the mean depends on."""
        used = self.spec.free_symbols.union(*(law.free_symbols for law in self.laws.values()))
        return sorted(used - self.laws.keys(), key=str)

    def subs(self, values: Mapping[Symbol, Expr]) -> "Draws":
        """Put in values. A drawn symbol that gets one loses its law."""
        laws = {s: law.substituted(values) for s, law in self.laws.items() if s not in values}
        return Draws(self.spec.subs(values), laws)

    @cached_property
    def requirements(self) -> list[Assumption]:
        """What the classes, the priors, the laws, ``assume`` and the symbols' own signs ask."""
        constraints = constraints_of([*self.spec.classes, *self.laws.values()], self.spec.priors)
        declared = [
            Assumption(symbol, S.Zero, kind)
            for symbol in self.laws
            for name, kind in DECLARED_SIGNS.items()
            if symbol.assumptions0.get(name)
        ]
        own = [
            Assumption(expr, S.Zero, sympy.Ge if closed else sympy.Gt)
            for expr, closed in constraints
        ]
        return [*own, *self.spec.assumptions, *declared]

    @cached_property
    def _pieces_and_supports(self) -> tuple[dict[Symbol, list[LawPiece]], list[Assumption]]:
        pieces: dict[Symbol, list[LawPiece]] = {}
        supports: list[Assumption] = []
        for symbol, law in self.laws.items():
            found = _pieces_of(law, supports)
            if found is not None:
                pieces[symbol], low, high = found
                supports += _bounds(symbol, low, high, law.discrete)
        return pieces, supports

    def pieces(self, symbol: Symbol) -> list[LawPiece]:
        """Return the pieces of a symbol's law."""
        if symbol not in self._pieces_and_supports[0]:
            raise NoClosedForm(
                f"the law of {symbol} changes its form with its parameters; declare their signs"
            )
        return self._pieces_and_supports[0][symbol]

    @property
    def supports(self) -> list[Assumption]:
        """The bounds that the laws put on their symbols."""
        return self._pieces_and_supports[1]

    def in_each_case(
        self, symbol: Symbol, job: Callable[[list[Term], CaseSymbols], Result]
    ) -> Result | CaseSplit:
        """Run a job on the terms of one symbol's law, in each case of the other symbols."""
        known = [
            fact
            for given in (*self.requirements, *self.supports)
            if symbol not in given.free_symbols
            for fact in given.facts()
        ]
        law = self.laws[symbol]
        return split(
            sorted(self.symbols - {symbol}, key=str),
            [],
            lambda scope: job(law.substituted(scope.values).terms, scope),
            known,
        )

    def breach(self, symbol: Symbol, terms: list[Term], scope: CaseSymbols) -> InvalidInput | None:
        """Within a case, return the refusal of a law that reaches where a requirement fails."""
        later = list(self.laws)[list(self.laws).index(symbol) + 1 :]
        last = ONE if self.laws[symbol].discrete else 0
        for given in self.requirements:
            if symbol not in given.free_symbols or given.free_symbols.intersection(later):
                continue
            margin = substitute(given.left - given.right, {**scope.values, symbol: X})
            for _, kernel in terms:
                high = kernel.high if type(kernel.high) is float else kernel.high - last
                if _fails_between((margin, SIGNS_OF[given.kind]), kernel.low, high):
                    return self._refusal(symbol, f"where {given.relation} fails")
        return None

    def _refusal(self, symbol: Symbol, cause: str) -> InvalidInput:
        return InvalidInput(
            f"{self.laws[symbol]!r:.200} gives {symbol} values {cause}; choose a law with a "
            "narrower support, or cut this one with Truncated"
        )

    def check(self) -> None:
        """Refuse a law that draws invalid values, whatever the symbols left over stand for."""
        for symbol in self.laws:
            self._check_signs(symbol)
            self._check_whole_numbers(symbol)

    def _check_signs(self, symbol: Symbol) -> None:
        try:
            tree = self.in_each_case(symbol, lambda *case: self.breach(symbol, *case) or False)
        except NoClosedForm:  # the symbols left over must get their values first
            if not self.left_over:
                raise
            return
        breaches = [(found, case) for found, case in leaves(tree)]
        for found, case in breaches:
            is_certain = case.free_symbols <= self.laws.keys() or all(b for b, _ in breaches)
            if isinstance(found, InvalidInput) and is_certain:
                raise found

    def _check_whole_numbers(self, symbol: Symbol) -> None:
        """Signs between the ends say nothing of a count's own ends, or of the need for a count."""
        law = self.laws[symbol]
        if symbol.is_integer and not law.discrete:
            raise InvalidInput(f"{symbol} is an integer; draw it from a discrete law, not {law!r}")
        for value in self._telling_values(symbol):
            try:
                self.subs({symbol: value})
            except InvalidInput as cause:
                raise self._refusal(symbol, f"that are not valid ({cause})") from None

    def _telling_values(self, symbol: Symbol) -> Iterator[Expr]:
        for piece in self._pieces_and_supports[0].get(symbol, []):
            low, high = piece.points[0], piece.points[-1]
            if self.laws[symbol].discrete:
                values = [low, high - 1]
            else:
                inner = piece.inner_point
                values = [inner + OFF_CENTRE * (1 if high.is_infinite else high - inner)]
            yield from (value for value in values if value.is_number and value.is_finite)


def _pieces_of(
    law: Univariate, supports: list[Assumption]
) -> tuple[list[LawPiece], Expr, Expr] | None:
    """Return the pieces of a law and its two ends; None if they depend on its parameters' signs.

    Degenerate cases, such as a weight of 0, are passed over.
    """

    def job(scope: CaseSymbols) -> tuple[list[LawPiece], Expr, Expr]:
        terms = law.substituted(scope.values).terms
        pieces = [LawPiece(*map(scope.restored, piece_of(term))) for term in terms]
        ends = sympy.Tuple(*(piece.points for piece in pieces))
        return pieces, sympy.Min(*(end[0] for end in ends)), sympy.Max(*(end[-1] for end in ends))

    facts = [fact for given in supports for fact in given.facts()]
    symbols = law.free_symbols.union(*(given.free_symbols for given in supports))
    tree = split(sorted(symbols, key=str), law.constraints(), job, facts)
    first, *others = (found for found, case in leaves(tree) if not case.has(sympy.Eq))
    return first if all(other == first for other in others) else None


def piece_of(term: Term) -> LawPiece:
    """Write a term out."""
    weight, kernel = term
    points = breakpoints_between(kernel, kernel.low, kernel.high)
    return LawPiece(to_expr(weight) * kernel.shown(), sympy.Tuple(*map(to_expr, points)))


def _bounds(symbol: Symbol, low: Expr, high: Expr, discrete: bool) -> list[Assumption]:
    ends = [(low, sympy.Ge if discrete else sympy.Gt), (high, sympy.Lt)]
    return [
        Assumption(symbol, end, kind)
        for end, kind in ends
        if not end.is_infinite and not end.has(sympy.Min, sympy.Max)
    ]


def _fails_between(fact: Fact, low: Value, high: Value) -> bool:
    margin, allowed = fact
    if not less(low, high):
        return False
    sides = by_intervals(lambda interval: interval.sign(margin), low, high)
    return any(side not in allowed for _, side in sides)
