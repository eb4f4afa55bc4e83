"""Write a formula in symbols as a textbook would, using the signs that the problem assumes.

Each step is an identity for positive bases of powers. The signs only choose among equal forms, and
they are those of the whole problem, so that equal results of different cases look alike.
"""

from collections.abc import Iterator
from functools import lru_cache

import sympy
from sympy import Add, Expr, Mul, S

from ..cancellation_safe import CancellationSafe
from ..forms import Exp, build, exponential, power, square_root
from ..identities import (
    as_power,
    by_symmetry,
    in_small_tails,
    with_equal_shapes_halved,
    with_logarithms_split,
    with_quotients_of_logarithms_reduced,
    without_squared_sines,
)
from ..powers import factored_in_roots, is_symbolic_power, joined_powers, log_of_product
from ..tidying import compact, length, tidy
from .assumptions import ASSUMED, SignAssumptions
from .signs import NEGATIVE, POSITIVE, ZERO

MAX_JUDGED = 16  # operations; the sign of a longer factor is slow to find, and seldom known
MAX_JUDGED_FUNCTIONS = 6  # the same for a sum of functions, such as exp(a) - 1
NESTING_COST = 3  # operations that a reader would give to be rid of a fraction in a denominator


def polished(expr: Expr) -> Expr:
    """Return a formula in its shortest form, still guarded against cancellation if it was.

    >>> a, b, k = sympy.symbols("a b k", positive=True)
    >>> polished(sympy.log(b**k / a**k) / (1 / a - 1 / b))
    a*b*k*log(a/b)/(a - b)
    """
    return _polisher(ASSUMED.get()).formula(expr)


@lru_cache(maxsize=64)
def _polisher(known: SignAssumptions) -> "_Polisher":
    return _Polisher(known)


class _Polisher:
    """Works from the innermost arguments outwards, and remembers what it has done."""

    def __init__(self, known: SignAssumptions) -> None:
        self.known = known
        self.argument = lru_cache(maxsize=1024)(self._argument)
        self.within = lru_cache(maxsize=1024)(self._within)

    def formula(self, expr: Expr) -> Expr:
        """Shorten a whole formula."""
        short = self.argument(expr)
        while True:
            others = map(self.argument, by_symmetry(short, self._sign))
            if (best := _best(short, *others)) is short:
                break
            short = best
        if (in_tails := in_small_tails(short)) != short:
            short = self.argument(in_tails)
        has_guard = any(part.free_symbols for part in expr.atoms(CancellationSafe))
        return _guarded(short) if has_guard else short

    def _argument(self, expr: Expr) -> Expr:
        """Shorten an expression that stands alone, as the argument of a function does."""
        if expr.is_number or expr.is_Atom:
            return expr
        expr = self.within(expr)
        forms = [tidy(expr), expr]
        if (reduced := with_quotients_of_logarithms_reduced(expr)) != expr:
            forms.append(reduced)
        if expr.has(Add) and len(expr.atoms(sympy.log)) > 1:
            forms.append(tidy(with_logarithms_split(expr)))
        if (in_roots := factored_in_roots(expr)) != expr:
            forms.append(in_roots)
        if expr.has(sympy.sin):
            forms.append(tidy(without_squared_sines(expr)))
        if _is_nested(forms[0]):
            forms.append(compact(expr))
        if expr.is_Add:
            forms.append(sympy.expand_mul(expr, deep=False))
        return _best(*map(self._oriented, dict.fromkeys(forms)))

    def _within(self, expr: Expr) -> Expr:
        """Shorten the functions and powers in an expression, and leave its arithmetic as it is."""
        if expr.is_number or expr.is_Atom:
            return expr
        if isinstance(expr, CancellationSafe):
            return self.within(expr.plain())
        if expr.is_Add:
            return Add(*map(self.within, expr.args))
        if expr.is_Mul:
            return self._with_powers_joined(Mul(*map(self.within, expr.args)))
        if isinstance(expr, sympy.exp | Exp):
            return self._exponential(self.argument(expr.args[0]))
        if expr.is_Pow:
            return self._power(*expr.args)
        if isinstance(expr, sympy.log):
            return log_of_product(self._ratio(expr.args[0]))
        is_call = expr.is_Function and all(isinstance(part, Expr) for part in expr.args)
        return self._call(expr) if is_call else expr

    def _call(self, call: Expr) -> Expr:
        arguments = list(map(self.argument, call.args))
        if isinstance(call, sympy.Abs | sympy.atan) and (side := self._sign(arguments[0])):
            size = self.argument(side * arguments[0])
            if isinstance(call, sympy.Abs):
                return size
            return side * sympy.atan(size, evaluate=False)  # or SymPy takes a minus sign out
        call = build(call.func, *arguments)
        if (elementary := as_power(call)) is not None:
            return self.argument(elementary)
        return _best(call, *map(self.argument, with_equal_shapes_halved(call, self._sign)))

    def _exponential(self, exponent: Expr) -> Expr:
        if not exponent.has(sympy.log):
            return exponential(exponent)
        as_powers = joined_powers(exponential(sympy.expand_mul(exponent, deep=False)))
        return _best(self._with_plain_exponents(as_powers), exponential(exponent))

    def _power(self, base: Expr, exponent: Expr) -> Expr:
        if exponent.is_Integer:
            return self.within(base) ** exponent
        base = self._ratio(base)
        if sympy.numer(base) == 1 and not base.is_number:
            base, exponent = 1 / base, -exponent
        if exponent.is_Rational and exponent.q == 2:
            return square_root(base) ** exponent.p
        whole = power(base, self.argument(exponent))
        if exponent.is_number:
            return whole
        return _best(*map(self._with_plain_exponents, (joined_powers(whole), whole)))

    def _ratio(self, expr: Expr) -> Expr:
        """Shorten what is under a root or a logarithm. A product is factored, so as to cancel."""
        short = self.argument(expr)
        return short if short.is_Add or short.is_number else self._oriented(compact(short))

    def _with_powers_joined(self, product: Expr) -> Expr:
        powers, others = sympy.sift(Mul.make_args(product), is_symbolic_power, binary=True)
        if len(powers) < 2:
            return product
        joined = self._with_plain_exponents(joined_powers(Mul(*powers)))
        return _best(product, Mul(*others, joined))

    def _with_plain_exponents(self, product: Expr) -> Expr:
        """Turn a ratio over rather than raise it to a negative power."""
        factors = []
        for factor in Mul.make_args(product):
            base, exponent = factor.as_base_exp()
            if base.is_Pow and base.exp == -1:
                base, exponent = base.base, -exponent
                factor = power(base, exponent)
            if exponent.free_symbols:
                base, exponent = self._oriented(base), self._oriented_terms(exponent)
                if exponent.as_coeff_Mul()[0] < 0 and sympy.denom(base) != 1:
                    base, exponent = 1 / base, -exponent
                factor = power(base, self._oriented(exponent))
            factors.append(factor)
        return Mul(*factors)

    def _sign(self, expr: Expr) -> int:
        """Return 1 if an expression is never negative, -1 if never positive, and else 0."""
        has_functions = expr.is_Add and expr.has(sympy.Function)
        if length(expr) > (MAX_JUDGED_FUNCTIONS if has_functions else MAX_JUDGED):
            return 0
        return {POSITIVE: 1, NEGATIVE: -1}.get(self.known.rough_signs(expr) - ZERO, 0)

    def _oriented(self, expr: Expr) -> Expr:
        """Write each factor the positive way round, but take a leading minus sign into one."""
        expr = self._oriented_terms(expr)
        if not expr.is_Mul or expr.as_coeff_Mul()[0] > 0:
            return expr
        signed = [factor for factor in expr.args if _is_reversible(factor)]
        unsure = [factor for factor in signed if not self._sign(factor.as_base_exp()[0])]
        if not unsure and len(signed) == 1 and signed[0].is_Add:
            unsure = signed  # as in Phi((m0 - m1)/(2*s))
        # A difference goes first, so that each logarithm keeps one form.
        for factor in sorted(unsure, key=lambda one: not one.as_base_exp()[0].is_Add):
            base, count = factor.as_base_exp()
            others = (part for part in expr.args if part is not factor)
            if _cost(turned := Mul(-1, _opposite(base) ** count, *others)) < _cost(expr):
                return turned
        return expr

    def _oriented_terms(self, expr: Expr) -> Expr:
        if expr.is_number:
            return expr
        return Add(*(Mul(*self._positive_factors(term)) for term in Add.make_args(expr)))

    def _positive_factors(self, term: Expr) -> Iterator[Expr]:
        for factor in Mul.make_args(term):
            base, count = factor.as_base_exp()
            if factor.is_number or not count.is_Integer or not _has_opposite(base):
                yield factor
                continue
            if base.is_Add:
                base = self._oriented_terms(base)
            side = self._sign(base)
            is_all_minus = all(part.as_coeff_Mul()[0] < 0 for part in Add.make_args(base))
            if _has_opposite(base) and (side < 0 or (not side and is_all_minus)):
                yield S.NegativeOne**count
                base = _opposite(base)
            yield base**count


def _has_opposite(expr: Expr) -> bool:
    """Whether minus an expression can be written as shortly: a sum, or the log of a ratio."""
    if isinstance(expr, sympy.log):
        return all(side != 1 for side in sympy.fraction(expr.args[0]))
    return bool(expr.is_Add)


def _opposite(expr: Expr) -> Expr:
    return -expr if expr.is_Add else sympy.log(1 / expr.args[0])


def _is_reversible(factor: Expr) -> bool:
    base, count = factor.as_base_exp()
    return not factor.is_number and count.is_Integer and count.is_odd and _has_opposite(base)


def _guarded(expr: Expr) -> Expr:
    if expr.is_Mul:
        return Mul(*map(_guarded, expr.args))
    return CancellationSafe(expr) if expr.is_Add else expr


@lru_cache(maxsize=4096)
def _cost(expr: Expr) -> int:
    """Return how long an expression is to read."""
    return length(expr) + (NESTING_COST if _is_nested(expr) else 0)


def _is_nested(expr: Expr) -> bool:
    """Whether a sum in a denominator has denominators of its own."""
    powers = (part for part in expr.atoms(sympy.Pow) if part.base.is_Add)
    terms = (term for part in powers if part.exp.as_coeff_Mul()[0] < 0 for term in part.base.args)
    return any(sympy.denom(term).free_symbols for term in terms if not term.has(sympy.exp))


def _best(*forms: Expr) -> Expr:
    return forms[0] if len(set(forms)) == 1 else min(forms, key=_cost)
