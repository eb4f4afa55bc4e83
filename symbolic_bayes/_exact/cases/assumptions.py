"""What is known about the signs of expressions in the parameters, within one case."""

import math
from collections.abc import Iterable
from contextvars import ContextVar
from functools import lru_cache
from typing import NamedTuple

import sympy
from sympy import Add, Expr, Mul, S

from ..quantities import from_expr, sign
from ..tidying import factored, length, masked, tidy, unmasked
from .inequalities import UNIT, Row, feasible

Signs = frozenset[int]
ANY, POSITIVE, NEGATIVE, ZERO = (
    frozenset({-1, 0, 1}),
    frozenset({1}),
    frozenset({-1}),
    frozenset({0}),
)


class PossibleSigns(NamedTuple):
    """The signs that an expression may have, and the simplest thing to ask about if there are several."""

    signs: Signs
    question: Expr | None = None


def _product(verdicts: Iterable[PossibleSigns]) -> PossibleSigns:
    signs, questions = POSITIVE, []
    for verdict in verdicts:
        signs = frozenset(a * b for a in signs for b in verdict.signs)
        questions += [verdict.question] if verdict.question is not None else []
    return PossibleSigns(
        signs, min(questions, key=length) if questions and len(signs) > 1 else None
    )


def _sum(signs: Iterable[Signs]) -> Signs:
    total = ZERO
    for part in signs:
        total = frozenset().union(*(ANY if a * b < 0 else {a or b} for a in total for b in part))
    return total


def _as_difference(expr: Expr) -> tuple[Expr, Expr] | None:
    """Return a and b, if an expression is written a - b."""
    if not expr.is_Add or len(expr.args) != 2:
        return None
    below, above = sorted(expr.args, key=lambda term: term.as_coeff_Mul()[0])
    return above, -below


def is_sum_of_squares(expr: Expr) -> bool:
    """Whether an expression is a sum of terms that are each declared never to be negative."""
    return bool(expr.is_Add) and all(term.is_nonnegative for term in expr.args)


def _inside(logarithm: Expr) -> str:
    return min((str(part.args[0]) for part in logarithm.atoms(sympy.log)), default="")


def _plain_logarithm(z: Expr) -> Expr:
    """Write log(c*u) and log(c/u) through one logarithm of u, so that they can be compared."""
    constant, rest = z.as_independent(*z.free_symbols, as_Add=False)
    if rest == 1 or not constant.is_positive:
        constant, rest = S.One, z
    is_ratio = rest.is_Mul or (rest.is_Pow and rest.exp == -1)
    return sympy.log(constant) + min(
        sympy.log(rest), -sympy.log(1 / rest) if is_ratio else sympy.log(rest), key=_inside
    )


def _declared(expr: Expr) -> Signs:
    """Return the signs that SymPy's assumptions allow."""
    ruled_out = expr.is_nonnegative, expr.is_nonzero, expr.is_nonpositive
    return frozenset(side for side, out in zip((-1, 0, 1), ruled_out) if not out)


@lru_cache(maxsize=4096)
def _linear_form(expr: Expr) -> dict[Expr, int]:
    """Write a multiple of an expression as a sum of monomials, each of which is then taken as an unknown."""
    masks: dict[Expr, Expr] = {}
    expr = expr.replace(sympy.log, _plain_logarithm)
    terms = [term.as_coeff_Mul() for term in Add.make_args(sympy.expand(masked(expr, masks)))]
    scale = math.lcm(*(c.q for c, _ in terms))
    return {unmasked(monomial, masks): int(c * scale) for c, monomial in terms if c}


@lru_cache(maxsize=4096)
def _rows(expr: Expr, signs: Signs) -> list[Row]:
    form = [
        (UNIT if monomial is S.One else monomial, c) for monomial, c in _linear_form(expr).items()
    ]
    sides = (side for side in (1, -1) if -side not in signs)
    return [(frozenset((name, side * c) for name, c in form), 0 not in signs) for side in sides]


@lru_cache(maxsize=4096)
def _limits(monomial: Expr) -> list[Row]:
    """Return what holds of a monomial in any case: its declared sign, or for a number, two close bounds."""
    if (
        not monomial.is_number
        or monomial.is_Rational
        or not 1e-99 < abs(value := monomial.evalf(12)) < 1e99
    ):
        return _rows(monomial, _declared(monomial))
    low, high = (sympy.Rational(float(value + side * abs(value) / 10**9)) for side in (-1, 1))
    return _rows(monomial - low, POSITIVE) + _rows(monomial - high, NEGATIVE)


def follows(expr: Expr, signs: Signs, facts: dict[Expr, Signs]) -> bool:
    """Whether the facts, read as linear inequalities, leave an expression no other sign."""
    rows = [row for fact in facts.items() for row in _rows(*fact)]
    rows += [
        row
        for fact in (expr, *facts)
        for part in _linear_form(fact)
        if part.is_number
        for row in _limits(part)
    ]
    return not any(feasible(rows + _rows(expr, frozenset({side}))) for side in ANY - signs)


class SignAssumptions:
    """Facts of the form "this expression has one of these signs", and what follows from them."""

    def __init__(self, facts: dict[Expr, Signs]) -> None:
        self.facts = facts
        self.rows = [row for expr, signs in facts.items() for row in _rows(expr, signs)]
        self.rows += [row for expr in facts for part in _linear_form(expr) for row in _limits(part)]
        self.verdicts: dict[Expr, PossibleSigns] = {}

    def given(self, question: Expr, signs: Signs) -> "SignAssumptions":
        """Return this knowledge with one more fact."""
        more = {form: signs & self.facts.get(form, ANY) for form in self._forms(question)}
        return knowing(frozenset((self.facts | more).items()))

    def _forms(self, expr: Expr) -> list[Expr]:
        """Return an expression, and if it is a - b for two positive products, log(a) - log(b) spread out."""
        sides = None if expr.has(sympy.log, sympy.floor) else _as_difference(expr)
        if not sides or any(self.judge(side).signs != POSITIVE for side in sides):
            return [expr]
        return [expr, self._logarithm(sides[0]) - self._logarithm(sides[1])]

    def _logarithm(self, product: Expr) -> Expr:
        """Return log|product| as a sum over its factors, none of which is 0."""
        logs = []
        for factor in Mul.make_args(factored(product)):
            base, exponent = factor.as_base_exp()
            if exponent != 1 and not factor.is_Rational:
                logs.append(exponent * self._logarithm(base))
            elif len(signs := self.judge(factor).signs - ZERO) == 1:
                logs.append(sympy.log(min(signs) * factor))
            else:
                logs.append(sympy.log(factor**2) / 2)
        return Add(*logs)

    def judge(self, expr: Expr) -> PossibleSigns:
        """Return what can be proved of the sign of an expression that is defined and real."""
        if expr not in self.verdicts:
            if expr.is_number:
                self.verdicts[expr] = PossibleSigns(frozenset({sign(from_expr(expr))}))
            elif is_sum_of_squares(expr):  # factoring would multiply them out
                self.verdicts[expr] = self._by_facts(expr)
            else:
                self.verdicts[expr] = _product(map(self._power, Mul.make_args(factored(expr))))
        return self.verdicts[expr]

    def _power(self, factor: Expr) -> PossibleSigns:
        if factor.is_number:
            return self.judge(factor)
        base, exponent = factor.as_base_exp()
        if not exponent.is_Integer:
            given = (
                exponent.is_Rational and exponent > 0 and base.is_Symbol
            )  # a root of a parameter may be 0
            return self._base(base) if given else PossibleSigns(POSITIVE)
        signs, question = self._base(base)
        signs = frozenset(abs(s) if exponent.is_even else s for s in signs if s or exponent > 0)
        return PossibleSigns(signs, question if len(signs) > 1 else None)

    def _base(self, base: Expr) -> PossibleSigns:
        if base.is_Add and base.has(sympy.log) and not (joined := tidy(base)).is_Add:
            return self.judge(joined)
        if base.is_Add and (whole := base.primitive()[1]) != base:
            return self._base(whole)
        if base.is_positive or isinstance(base, sympy.gamma | sympy.beta):
            return PossibleSigns(POSITIVE)
        if isinstance(base, sympy.log):
            return self.judge(base.args[0] - 1)
        if isinstance(base, sympy.LambertW):
            return PossibleSigns(NEGATIVE) if len(base.args) > 1 else self.judge(base.args[0])
        if (sides := _as_difference(base)) and (
            found := self._of_one_kind(*sides) or self._with_powers(*sides)
        ):
            return found
        return self._with_floor(base) or self._with_radical(base) or self._by_facts(base)

    def _with_powers(self, above: Expr, below: Expr) -> PossibleSigns | None:
        """exp(z) - 1 has the sign of z, and a**c - b**c that of c*log(a/b)."""
        powers = [factor.as_base_exp() for factor in Mul.make_args(above / below)]
        if not all(part.is_positive and exponent.free_symbols for part, exponent in powers):
            return None
        logarithm = tidy(Add(*(exponent * sympy.log(part) for part, exponent in powers)))
        return (
            self.judge(logarithm) if not logarithm.has(sympy.log) or not logarithm.is_Add else None
        )

    def _of_one_kind(self, above: Expr, below: Expr) -> PossibleSigns | None:
        """f(u) - f(v) has the sign of u - v, or the other, if f is a root or a branch of Lambert W."""
        if below.func != above.func or below.args[1:] != above.args[1:]:
            return None
        if not (isinstance(above, sympy.LambertW) or (above.is_Pow and above.exp is S.Half)):
            return None
        side = -1 if above.args[1:] == (-1,) else 1
        return self.judge(side * (above.args[0] - below.args[0]))

    def _with_floor(self, base: Expr) -> PossibleSigns | None:
        """floor(r) + n, for a whole n, is positive if r + n >= 1 and negative if r + n < 0."""
        if len(floors := base.atoms(sympy.floor)) != 1:
            return None
        (floor,) = floors
        for side in (1, -1):
            if (rest := side * base - floor).is_integer and not rest.has(floor):
                first, second = (self.judge(floor.args[0] + rest - k) for k in (0, 1))
                if first.signs == NEGATIVE or -1 not in second.signs:
                    return PossibleSigns(frozenset({-side if first.signs == NEGATIVE else side}))
                signs = {-1} & first.signs | ({1} if second.signs != NEGATIVE else set())
                signs |= {0} if first.signs != NEGATIVE and -1 in second.signs else set()
                open_ones = [
                    v.question for v in (first, second) if -1 in v.signs and len(v.signs) > 1
                ]
                return PossibleSigns(
                    frozenset(side * s for s in signs), open_ones[0] if open_ones else None
                )
        return None

    def _with_radical(self, base: Expr) -> PossibleSigns | None:
        """a + b*sqrt(d) is judged by a, b and a**2 - b**2*d, so that no condition holds a radical."""
        factors = {factor for term in Add.make_args(base) for factor in Mul.make_args(term)}
        radicals = [
            f for f in factors if f.is_Pow and f.exp is S.Half and f.base.is_Add and f.free_symbols
        ]
        if len(radicals) != 1 or not base.is_Add:
            return None
        a, b = base.xreplace({radicals[0]: 0}), base.coeff(radicals[0])
        first, second = self.judge(a), self.judge(b)
        if (signs := _sum([first.signs, second.signs])) != ANY and len(signs) == 1:
            return PossibleSigns(signs)
        gap = self.judge(a**2 - b**2 * radicals[0].base)
        if gap.signs in (POSITIVE, NEGATIVE):
            return first if gap.signs == POSITIVE else second
        if len(first.signs) > 1 or len(second.signs) > 1:
            return PossibleSigns(ANY, first.question if len(first.signs) > 1 else second.question)
        return _product([first, gap])

    def _by_facts(self, base: Expr) -> PossibleSigns:
        signs = _declared(base) & self.facts.get(base, ANY)
        if len(signs) > 1 and base.is_Add and (grouped := tidy(base)).is_Add:
            signs &= _sum(self.judge(term).signs for term in grouped.args)
        for form in self._forms(base):
            signs = self._by_rows(form, signs) if len(signs) > 1 else signs
        return PossibleSigns(signs, base if len(signs) > 1 else None)

    def _by_rows(self, expr: Expr, signs: Signs) -> Signs:
        """Return the signs that do not contradict the facts, with each monomial taken as an unknown."""
        own = set(_linear_form(expr)) - {expr}
        powers = [
            part - 1 for part in own if part.is_Pow and part.exp.free_symbols and part - 1 != expr
        ]
        rows = [row for part in (*own, *powers) for row in _rows(part, self.judge(part).signs)]
        rows += [row for part in own for row in _limits(part)] + self.rows
        return frozenset(side for side in signs if feasible(rows + _rows(expr, frozenset({side}))))


@lru_cache(maxsize=2048)
def knowing(facts: frozenset[tuple[Expr, Signs]]) -> SignAssumptions:
    """Return the one ``SignAssumptions`` of some facts, so that every run of a job shares its verdicts."""
    return SignAssumptions(dict(facts))


# What holds in every case of the problem that is being split.
ASSUMED = ContextVar("assumed", default=knowing(frozenset()))  # noqa: B039 (its facts never change)
