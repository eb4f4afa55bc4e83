"""What is known about the signs of expressions in the parameters, within one case."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import sympy
from sympy import Add, Expr, Mul, S

from ..symbolic.quantities import from_expr, sign
from ..symbolic.tidying import factored, masked, tidy, unmasked
from .inequalities import Row, feasible

Signs = frozenset[int]
ANY, POSITIVE, NEGATIVE, ZERO = frozenset({-1, 0, 1}), frozenset({1}), frozenset({-1}), frozenset({0})


class Verdict(NamedTuple):
    """The signs that an expression may have, and the simplest thing to ask about if there are several."""

    signs: Signs
    question: Expr | None = None


def _product(verdicts: Iterable[Verdict]) -> Verdict:
    signs, questions = POSITIVE, []
    for verdict in verdicts:
        signs = frozenset(a * b for a in signs for b in verdict.signs)
        questions += [verdict.question] if verdict.question is not None else []
    return Verdict(signs, min(questions, key=sympy.count_ops) if questions and len(signs) > 1 else None)


def _sum(signs: Iterable[Signs]) -> Signs:
    total = ZERO
    for part in signs:
        total = frozenset().union(*(ANY if a * b < 0 else {a or b} for a in total for b in part))
    return total


def _inside(logarithm: Expr) -> str:
    return min(str(part.args[0]) for part in logarithm.atoms(sympy.log))


def _declared(expr: Expr) -> Signs:
    """Return the signs that SymPy's assumptions allow."""
    ruled_out = expr.is_nonnegative, expr.is_nonzero, expr.is_nonpositive
    return frozenset(side for side, out in zip((-1, 0, 1), ruled_out) if not out)


@lru_cache(maxsize=4096)
def _linear_form(expr: Expr) -> dict[object, Fraction]:
    """Write an expression as a combination of monomials, each of which is then taken as an unknown."""
    masks: dict[Expr, Expr] = {}
    expr = expr.replace(
        sympy.log, lambda z: min(sympy.log(z), -sympy.log(1 / z), key=_inside) if z.is_Mul else sympy.log(z)
    )
    terms = (term.as_coeff_Mul() for term in Add.make_args(sympy.expand(masked(expr, masks))))
    return {1 if m == 1 else unmasked(m, masks): Fraction(c.p, c.q) for c, m in terms}


def _rows(expr: Expr, signs: Signs) -> list[Row]:
    form = _linear_form(expr)
    return [
        ({key: side * c for key, c in form.items()}, 0 not in signs) for side in (1, -1) if -side not in signs
    ]


def follows(expr: Expr, signs: Signs, facts: dict[Expr, Signs]) -> bool:
    """Whether the facts, read as linear inequalities, leave an expression no other sign."""
    rows = [row for fact in facts.items() for row in _rows(*fact)]
    return not any(feasible(rows + _rows(expr, frozenset({side}))) for side in ANY - signs)


class Knowledge:
    """Facts of the form "this expression has one of these signs", and what follows from them."""

    def __init__(self, facts: dict[Expr, Signs]) -> None:
        self.facts = facts
        self.rows = [row for expr, signs in facts.items() for row in _rows(expr, signs)]
        self.verdicts: dict[Expr, Verdict] = {}

    def given(self, question: Expr, signs: Signs) -> "Knowledge":
        """Return this knowledge with one more fact."""
        return Knowledge(self.facts | {question: signs & self.facts.get(question, ANY)})

    def judge(self, expr: Expr) -> Verdict:
        """Return what can be proved of the sign of an expression that is defined and real."""
        if expr not in self.verdicts:
            if expr.is_number:
                self.verdicts[expr] = Verdict(frozenset({sign(from_expr(expr))}))
            else:
                self.verdicts[expr] = _product(map(self._power, Mul.make_args(factored(expr))))
        return self.verdicts[expr]

    def _power(self, factor: Expr) -> Verdict:
        if factor.is_number:
            return self.judge(factor)
        base, exponent = factor.as_base_exp()
        if not exponent.is_Integer:
            given = exponent.is_Rational and exponent > 0 and base.is_Symbol  # a root of a parameter may be 0
            return self._base(base) if given else Verdict(POSITIVE)
        signs, question = self._base(base)
        signs = frozenset(abs(s) if exponent.is_even else s for s in signs if s or exponent > 0)
        return Verdict(signs, question if len(signs) > 1 else None)

    def _base(self, base: Expr) -> Verdict:
        if base.is_Add and base.has(sympy.log) and not (joined := tidy(base)).is_Add:
            return self.judge(joined)
        if base.is_Add and (whole := base.primitive()[1]) != base:
            return self._base(whole)
        if base.is_positive or isinstance(base, sympy.gamma | sympy.beta):
            return Verdict(POSITIVE)
        if isinstance(base, sympy.log):
            return self.judge(base.args[0] - 1)
        if isinstance(base, sympy.LambertW):
            return Verdict(NEGATIVE) if len(base.args) > 1 else self.judge(base.args[0])
        rules = self._with_floor, self._with_powers, self._with_radical
        return next(filter(None, (rule(base) for rule in rules)), None) or self._by_facts(base)

    def _with_powers(self, base: Expr) -> Verdict | None:
        """exp(z) - 1 has the sign of z, and a**c - b**c that of c*log(a/b)."""
        if not base.is_Add or len(base.args) != 2:
            return None
        (first, above), (second, below) = sorted(
            (term.as_coeff_Mul() for term in base.args), key=lambda pair: -pair[0]
        )
        if (first, second) != (1, -1):
            return None
        powers = [factor.as_base_exp() for factor in Mul.make_args(above / below)]
        if not all(part.is_positive and exponent.free_symbols for part, exponent in powers):
            return None
        logarithm = tidy(Add(*(exponent * sympy.log(part) for part, exponent in powers)))
        return self.judge(logarithm) if not logarithm.has(sympy.log) or not logarithm.is_Add else None

    def _with_floor(self, base: Expr) -> Verdict | None:
        """floor(r) + n, for a whole n, is positive if r + n >= 1 and negative if r + n < 0."""
        if len(floors := base.atoms(sympy.floor)) != 1:
            return None
        (floor,) = floors
        for side in (1, -1):
            if (rest := side * base - floor).is_integer and not rest.has(floor):
                first, second = (self.judge(floor.args[0] + rest - k) for k in (0, 1))
                if first.signs == NEGATIVE or -1 not in second.signs:
                    return Verdict(frozenset({-side if first.signs == NEGATIVE else side}))
                signs = {-1} & first.signs | ({1} if second.signs != NEGATIVE else set())
                signs |= {0} if first.signs != NEGATIVE and -1 in second.signs else set()
                open_ones = [v.question for v in (first, second) if -1 in v.signs and len(v.signs) > 1]
                return Verdict(frozenset(side * s for s in signs), open_ones[0] if open_ones else None)
        return None

    def _with_radical(self, base: Expr) -> Verdict | None:
        """a + b*sqrt(d) is judged by a, b and a**2 - b**2*d, so that no condition holds a radical."""
        factors = {factor for term in Add.make_args(base) for factor in Mul.make_args(term)}
        radicals = [f for f in factors if f.is_Pow and f.exp is S.Half and f.base.is_Add and f.free_symbols]
        if len(radicals) != 1 or not base.is_Add:
            return None
        a, b = base.xreplace({radicals[0]: 0}), base.coeff(radicals[0])
        first, second = self.judge(a), self.judge(b)
        if (signs := _sum([first.signs, second.signs])) != ANY and len(signs) == 1:
            return Verdict(signs)
        gap = self.judge(a**2 - b**2 * radicals[0].base)
        if gap.signs in (POSITIVE, NEGATIVE):
            return first if gap.signs == POSITIVE else second
        if len(first.signs) > 1 or len(second.signs) > 1:
            return Verdict(ANY, first.question if len(first.signs) > 1 else second.question)
        return _product([first, gap])

    def _by_facts(self, base: Expr) -> Verdict:
        signs = _declared(base) & self.facts.get(base, ANY)
        if len(signs) > 1 and base.is_Add and (grouped := tidy(base)).is_Add:
            signs &= _sum(self.judge(term).signs for term in grouped.args)
        if len(signs) > 1:
            own = set(_linear_form(base)) - {1, base}
            others = {key for form, _ in self.rows for key in form} - own - {1}
            rows = [row for monomial in own for row in _rows(monomial, self.judge(monomial).signs)]
            rows += [row for monomial in others for row in _rows(monomial, _declared(monomial))]
            signs = frozenset(s for s in signs if feasible(self.rows + rows + _rows(base, frozenset({s}))))
        return Verdict(signs, base if len(signs) > 1 else None)
