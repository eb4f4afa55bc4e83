"""What is known about the signs of expressions in the parameters, within one case."""

from collections.abc import Iterator
from contextvars import ContextVar
from functools import lru_cache
from itertools import combinations, product

import sympy
from sympy import Add, Expr, Mul, S

from ..._numerics.caching import cached_property
from ..forms import Exp
from ..identities import with_logarithms_split
from ..logarithms import quick_log
from ..powers import is_symbolic_power
from ..quantities import from_expr, sign
from ..tidying import factored, replaced, shortest, tidy
from .bounds import signs_by_bounds
from .linear import Row, allowed, bounds_of, linear_form, rows_of
from .samples import Samples, samples_within, signs_at
from .signs import (
    ANY,
    NEGATIVE,
    POSITIVE,
    ZERO,
    PossibleSigns,
    Signs,
    WorkingSymbol,
    as_declared,
    is_sum_of_squares,
    of_power,
    of_product,
    of_sum,
    opposite,
)
from .slack import signs_by_slack

ROOTS = S.Half, -S.Half  # exponents


class SignAssumptions:
    """Facts of the form "this expression has one of these signs", and what follows from them.

    An expression is factored, and each factor is reduced to a simpler one of the same sign where a
    rule applies. What is left is put to the facts.
    """

    def __init__(self, facts: dict[Expr, Signs]) -> None:
        self.facts = facts
        self.verdicts: dict[Expr, PossibleSigns] = {}
        self._settled: dict[Expr, PossibleSigns] = {}  # of one sign, which further facts leave so
        self._pending: set[Expr] = set()

    @cached_property
    def samples(self) -> Samples:
        """The sample values of the symbols that meet the facts."""
        return samples_within(self.facts)

    @cached_property
    def _rows(self) -> list[Row]:
        rows = [row for expr, signs in self.facts.items() for row in rows_of(expr, signs)]
        monomials = (part for expr in self.facts for part in linear_form(expr))
        return rows + [row for part in monomials for row in bounds_of(part)]

    def given(self, question: Expr, signs: Signs) -> "SignAssumptions":
        """Return this knowledge with one more fact."""
        more = {form: signs & self.facts.get(form, ANY) for form in self._forms(question)}
        narrower = knowing(frozenset((self.facts | more).items()))
        if narrower is not self:
            narrower._settled.update(self._settled)
        return narrower

    def possible_signs(self, expr: Expr) -> PossibleSigns:
        """Return what can be proved of the sign of an expression that is defined and real."""
        if expr in self._settled:
            return self._settled[expr]
        if expr not in self.verdicts:
            if expr in self._pending:  # the rules have led back to it, and so say nothing
                return PossibleSigns(ANY, expr)
            self._pending.add(expr)
            try:
                self.verdicts[expr] = self._of_whole(expr)
            finally:
                self._pending.discard(expr)
            if len(self.verdicts[expr].signs) == 1:
                self._settled[expr] = self.verdicts[expr]
        return self.verdicts[expr]

    def signs_of(self, expr: Expr) -> Signs:
        """Return the signs alone."""
        return self.possible_signs(expr).signs

    def rough_signs(self, expr: Expr) -> Signs:
        """Return them sooner, with 0 among them wherever both of the others occur."""
        is_open = expr not in self._settled and self._takes_both_signs(expr)
        return ANY if is_open else self.signs_of(expr)

    def _takes_both_signs(self, expr: Expr) -> bool:
        return signs_at(expr, self.samples) >= POSITIVE | NEGATIVE

    def _of_whole(self, expr: Expr) -> PossibleSigns:
        if expr.is_number:
            return PossibleSigns(frozenset({sign(from_expr(expr))}))
        if is_sum_of_squares(expr):  # factoring would multiply them out
            return self._by_facts(expr)
        if verdict := self._with_floor(expr):  # factoring might turn it round
            return verdict
        return of_product(map(self._of_power, Mul.make_args(factored(expr))))

    def _of_power(self, factor: Expr) -> PossibleSigns:
        if factor.is_number:
            return self.possible_signs(factor)
        base, exponent = factor.as_base_exp()
        if exponent.free_symbols and _may_be_negative(base):  # as in (-1)**n
            return self._by_facts(factor)
        if not exponent.is_Integer:
            may_be_zero = exponent.is_Rational and exponent > 0 and base.is_Symbol
            return self._of_base(base) if may_be_zero else PossibleSigns(POSITIVE)
        signs, question = self._of_base(base)
        signs = of_power(signs, int(exponent))
        return PossibleSigns(signs, question if len(signs) > 1 else None)

    def _of_base(self, base: Expr) -> PossibleSigns:
        if base.is_Add and base.has(sympy.log) and not (joined := tidy(base)).is_Add:
            return self.possible_signs(joined)
        if base.is_Add and (whole := base.primitive()[1]) != base:
            return self._of_base(whole)
        if isinstance(base, sympy.log):
            return self.possible_signs(base.args[0] - 1)
        if isinstance(base, sympy.gamma) and _may_be_negative(base.args[0]):
            return self._by_facts(base)
        if isinstance(base, sympy.gamma | sympy.beta | Exp) or as_declared(base) == POSITIVE:
            return PossibleSigns(POSITIVE)
        if isinstance(base, sympy.LambertW):
            is_lower_branch = len(base.args) > 1
            return PossibleSigns(NEGATIVE) if is_lower_branch else self.possible_signs(base.args[0])
        if (sides := _as_difference(base)) is not None:
            for rule in (self._of_one_kind, self._of_powers, self._of_exponential):
                if verdict := rule(*sides):
                    return verdict
        return self._with_floor(base) or self._with_radical(base) or self._by_facts(base)

    # Rules that reduce an expression to a simpler one. Each gives None if it does not apply.

    def _of_one_kind(self, above: Expr, below: Expr) -> PossibleSigns | None:
        """f(u) - f(v) is judged by u - v, if f is a square root, Lambert W or a beta function."""
        if above.func == below.func == sympy.beta and set(above.args) & set(below.args):
            return self.possible_signs(Add(*below.args) - Add(*above.args))  # it falls in a shape
        if below.func != above.func or below.args[1:] != above.args[1:]:
            return None
        if not (isinstance(above, sympy.LambertW) or _is_square_root(above)):
            return None
        gap = above.args[0] - below.args[0]
        is_falling = above.args[1:] == (-1,)
        return self.possible_signs(-gap if is_falling else gap)

    def _of_powers(self, above: Expr, below: Expr) -> PossibleSigns | None:
        """exp(z) - 1 has the sign of z, and a**c - b**c that of c*log(a/b)."""
        factors = Mul.make_args(above / below)
        if not all(map(is_symbolic_power, factors)):
            return None
        powers = (factor.as_base_exp() for factor in factors)
        logarithm = tidy(Add(*(exponent * sympy.log(part) for part, exponent in powers)))
        is_simpler = not (logarithm.is_Add and logarithm.has(sympy.log))
        return self.possible_signs(logarithm) if is_simpler else None

    def _of_exponential(self, above: Expr, below: Expr) -> PossibleSigns | None:
        """a*exp(z) - c has the sign of z - log(c/a), for positive a and c."""
        for side, term, rival in ((1, above, below), (-1, below, above)):
            if not any(_is_exponential(f) and f.free_symbols for f in Mul.make_args(term)):
                continue
            powers, others = sympy.sift(Mul.make_args(term / rival), _is_exponential, binary=True)
            level = 1 / Mul(*others)
            if level.has(sympy.Function) or self.signs_of(level) != POSITIVE:
                continue
            if (signs := self.rough_signs(rival)) not in (POSITIVE, NEGATIVE):
                continue
            has_root = any(f.free_symbols and f.as_base_exp()[1] in ROOTS for f in others)
            logarithm = sympy.log(level**2) / 2 if has_root else sympy.log(level)
            exponent = Add(*(power.args[0] for power in powers))
            top, bottom = sympy.fraction(factored(exponent - logarithm))
            return self.possible_signs(side * min(signs) * _regrouped(top) / bottom)
        return None

    def _with_floor(self, base: Expr) -> PossibleSigns | None:
        """Judge a whole number plus or minus a floor."""
        for term, side in product(Add.make_args(base), (1, -1)):
            coefficient, floor = term.as_coeff_Mul()
            if coefficient != side or not isinstance(floor, sympy.floor):
                continue
            whole = side * base - floor
            if not whole.has(sympy.floor) and whole.is_integer:
                signs, question = self._of_floor(floor.args[0] + whole, side)
                return PossibleSigns(signs if side > 0 else opposite(signs), question)
        return None

    def _of_floor(self, z: Expr, side: int) -> PossibleSigns:
        """floor(z) is negative if z < 0, positive if z >= 1, and otherwise 0."""
        from_zero, from_one = self.possible_signs(z), self.possible_signs(z - 1)
        if from_zero.signs == NEGATIVE:
            return PossibleSigns(NEGATIVE)
        if -1 not in from_one.signs:
            return PossibleSigns(POSITIVE)
        signs = ZERO | (NEGATIVE & from_zero.signs)
        if from_one.signs != NEGATIVE:
            signs |= POSITIVE
        # Most often it matters only whether side*floor(z) is positive, so that is asked first.
        asks_about_one = 1 in signs and (side > 0 or -1 not in signs)
        return PossibleSigns(signs, (from_one if asks_about_one else from_zero).question)

    def _with_radical(self, base: Expr) -> PossibleSigns | None:
        """a + b*sqrt(d) is judged by a, b and a**2 - b**2*d, so that no condition holds a root."""
        factors = {factor for term in Add.make_args(base) for factor in Mul.make_args(term)}
        roots = [f for f in factors if _is_square_root(f) and f.free_symbols]
        if len(base.free_symbols) > 1 or base.has(sympy.Function):  # squares would only be longer
            roots = [root for root in roots if root.base.is_Add]
        if len(roots) != 1 or not base.is_Add:
            return None
        (root,) = roots
        if any(factor.has(root) for factor in factors - {root}):  # as in log(1 + root)
            return None
        a, b = base.xreplace({root: 0}), base.coeff(root)
        first, second = self.possible_signs(a), self.possible_signs(b)
        if len(signs := of_sum([first.signs, second.signs])) == 1:
            return PossibleSigns(signs)
        gap = self.possible_signs(a**2 - b**2 * root.base)
        if gap.signs in (POSITIVE, NEGATIVE):
            return first if gap.signs == POSITIVE else second
        for part in (first, second):
            if len(part.signs) > 1:
                return PossibleSigns(ANY, part.question)
        return of_product([first, gap])

    # What the facts say

    def _by_facts(self, base: Expr) -> PossibleSigns:
        signs = as_declared(base) & self.facts.get(base, ANY)
        if len(signs) > 1 and not self._takes_both_signs(base):
            for proved in self._proofs(base):
                signs &= proved
                if len(signs) < 2:
                    break
        return PossibleSigns(signs, base if len(signs) > 1 else None)

    def _proofs(self, base: Expr) -> Iterator[Signs]:
        """Yield the signs that each way of reasoning leaves, the quickest first."""
        if base.is_Add:
            yield signs_by_slack(base, self.facts)
        if base.is_Add and (grouped := tidy(base)).is_Add:
            yield of_sum(map(self.rough_signs, grouped.args))
        seen = signs_at(base, self.samples)
        for form in self._forms(base):
            yield seen | self._by_rows(form, ANY - seen)
        if base.is_Add:
            yield signs_by_bounds(base, self.facts, self.rough_signs)

    def _by_rows(self, expr: Expr, signs: Signs) -> Signs:
        """Return the signs that fit the facts, with each monomial taken as an unknown."""
        monomials = set(linear_form(expr)) - {expr}
        beside_one = {part - 1 for part in monomials if part.is_Pow and part.exp.free_symbols}
        betas = sympy.ordered(part for part in monomials if isinstance(part, sympy.beta))
        gaps = {first - second for first, second in combinations(betas, 2)}
        judged = (monomials | beside_one | gaps) - {expr}
        rows = [row for part in judged for row in rows_of(part, self.rough_signs(part))]
        rows += [row for part in monomials for row in bounds_of(part)]
        return allowed(expr, signs, rows + self._rows)

    def _forms(self, expr: Expr) -> list[Expr]:
        """Return an expression, and if possible one of its sign in the logarithms of factors."""
        if expr.has(sympy.floor) or not expr.is_Add:
            return [expr]
        if expr.has(sympy.log):
            return list(dict.fromkeys([expr, self._with_logarithms_spread(expr)]))
        sides = _as_difference(expr) or _by_power(expr)
        if not sides:
            return [expr]
        signs = {self.rough_signs(side) for side in sides}
        if signs not in ({POSITIVE}, {NEGATIVE}):
            return [expr]
        return [expr, min(*signs) * (self._logarithm(sides[0]) - self._logarithm(sides[1]))]

    def _with_logarithms_spread(self, expr: Expr) -> Expr:
        spread = ((part, self._logarithm(part.args[0])) for part in _logarithms_of_products(expr))
        return replaced(expr, frozenset(spread))

    def _logarithm(self, product: Expr) -> Expr:
        """Return log|product| as a sum over its factors, none of which is 0."""
        logs = []
        for factor in Mul.make_args(factored(product)):
            base, exponent = factor.as_base_exp()
            if exponent != 1 and not factor.is_Rational:
                logs.append(exponent * self._logarithm(base))
            elif len(signs := self.signs_of(factor) - ZERO) == 1:
                logs.append(quick_log(min(signs) * factor))
            else:
                logs.append(sympy.log(factor**2) / 2)
        return Add(*logs)


@lru_cache(maxsize=4096)
def _logarithms_of_products(expr: Expr) -> list[Expr]:
    return [part for part in expr.atoms(sympy.log) if part.args[0].is_Mul and part.free_symbols]


def _regrouped(product: Expr) -> Expr:
    """Split the logarithms in each factor and join them anew, if more of them then cancel."""
    factors = Mul.make_args(product)
    return Mul(*(shortest(tidy(part), tidy(with_logarithms_split(part))) for part in factors))


def _may_be_negative(expr: Expr) -> bool:
    """Whether a number or a monomial may be negative. Only working symbols show what is known."""
    if expr.has(Add, sympy.Function) or -1 not in as_declared(expr):
        return False
    return all(isinstance(symbol, WorkingSymbol) for symbol in expr.free_symbols)


def _is_exponential(expr: Expr) -> bool:
    return isinstance(expr, sympy.exp | Exp)


def _is_square_root(expr: Expr) -> bool:
    return bool(expr.is_Pow) and expr.exp is S.Half


def _as_difference(expr: Expr) -> tuple[Expr, Expr] | None:
    """Return a and b, if an expression is written a - b."""
    if not expr.is_Add or len(expr.args) != 2:
        return None
    below, above = sorted(expr.args, key=lambda term: term.as_coeff_Mul()[0])
    return above, -below


@lru_cache(maxsize=4096)
def _by_power(total: Expr) -> tuple[Expr, Expr] | None:
    """Return a*u and b, if a sum is a*u - b for one power or exponential u."""
    powers = set(filter(is_symbolic_power, total.atoms(sympy.Pow, sympy.exp)))
    if len(powers) != 1:
        return None
    (power,) = powers
    holders, others = sympy.sift(total.args, lambda term: power in Mul.make_args(term), binary=True)
    if not (holders and others):
        return None
    return Add(*(term / power for term in holders)) * power, -Add(*others)


@lru_cache(maxsize=2048)
def knowing(facts: frozenset[tuple[Expr, Signs]]) -> SignAssumptions:
    """Return the one ``SignAssumptions`` of some facts, so that all runs share its verdicts."""
    return SignAssumptions(dict(facts))


NO_FACTS = knowing(frozenset())
# What holds in every case of the problem that is being split.
ASSUMED = ContextVar("assumed", default=NO_FACTS)
