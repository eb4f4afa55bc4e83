"""Take a product apart into a constant, an exponent in basis functions, and a leftover factor."""

from collections.abc import Callable, Mapping
from functools import partial

import sympy
from sympy import Add, Expr, Mul, S

from .._exact.forms import exponential, hold, logarithm, power, unheld
from .._exact.functions import FUNCTIONS
from .._exact.quantities import ZERO, Value, to_expr
from .._exact.tidying import degree_bound, factored, mask, unmasked
from ..errors import InvalidInput
from .polynomials import MAX_DEGREE, POWERS, rational_polynomial
from .terms import Exponent, X

# Gives the sign that an expression in X keeps on the interval at hand, or 0 if none is known.
Side = Callable[[Expr], int]


def _rewrites_of(*functions: type) -> dict[type, Callable[..., Expr]]:
    return {function: rule for function in functions if (rule := FUNCTIONS[function].rewrite)}


# These are rewritten before sums are multiplied out, so that the ones cancel in 1 + erf(z).
SIGMOIDS = _rewrites_of(sympy.tanh, sympy.erf, sympy.erfc)
REWRITES = _rewrites_of(sympy.cosh, sympy.sech, sympy.sinh, sympy.csch)
REWRITES |= _rewrites_of(sympy.factorial, sympy.binomial, sympy.beta)
REWRITES[sympy.sinc] = lambda z: sympy.sin(z) / z  # its one special point has no mass


def rewritten(expr: Expr, rules: Mapping[type, Callable[..., Expr]]) -> Expr:
    """Rewrite the functions of ``X`` that have a rule."""
    return expr.replace(
        lambda part: part.func in rules and part.has(X), lambda part: rules[part.func](*part.args)
    )


def exponent_of(coefficients: Mapping[Expr, Value]) -> Exponent:
    """Sort the coefficients of basis functions into those of the powers of x and the rest."""
    by_degree = {POWERS[f]: c for f, c in coefficients.items() if f in POWERS}
    polynomial = [by_degree.get(k, ZERO) for k in range(max(by_degree, default=0) + 1)]
    return Exponent(polynomial, {f: c for f, c in coefficients.items() if f not in POWERS})


def factorise(product: Expr, side: Side) -> tuple[Expr, dict[Expr, Expr], Expr]:
    """Return the constant, the coefficient of 1 and of each basis function, and the factor."""
    constant, exponent, factor = _apart(product, side)
    polynomial = rational_polynomial(exponent)
    if polynomial is not None and polynomial.degree() <= MAX_DEGREE:  # flint expands far faster
        powers = enumerate(polynomial.coeffs())
        return constant, {X**k: to_expr(c) for k, c in powers if c}, factor
    masks: dict[Expr, Expr] = {}
    flat = sympy.expand(
        _in_standard_form(exponent, side, masks), log=False, power_base=False, power_exp=False
    )
    varying = [X, *(symbol for part, symbol in masks.items() if part.has(X))]
    basis_functions: dict[Expr, Expr] = {}
    for term in filter(None, Add.make_args(flat)):
        coefficient, basis_function = term.as_independent(*varying, as_Add=False)
        basis_function = unmasked(basis_function, masks)
        base, n = basis_function.as_base_exp()
        is_high_power = base == X and n.is_Integer and not 0 < n <= MAX_DEGREE
        if is_high_power and side(X) < 0:  # bases must be positive
            coefficient, basis_function = (-1) ** n * coefficient, (-X) ** hold(n)
        known = basis_functions.get(basis_function, S.Zero)
        basis_functions[basis_function] = known + unmasked(coefficient, masks)
    return constant, basis_functions, factor


def _not_real(part: Expr) -> InvalidInput:
    return InvalidInput(f"{part} is not real on all of the support; give the density a support")


def _is_small_polynomial(expr: Expr) -> bool:
    return bool(expr.is_polynomial(X)) and degree_bound(expr, X) <= MAX_DEGREE


def _monic(polynomial: Expr) -> tuple[Expr, Expr]:
    """Split off the leading coefficient, and complete the square of a quadratic."""
    lead, *rest = sympy.Poly(polynomial, X).all_coeffs()
    rest = [c / lead for c in rest]
    rest = [sympy.cancel(c) if c.free_symbols else c for c in rest]
    if len(rest) == 2:
        return lead, (X + rest[0] / 2) ** 2 + factored(rest[1] - rest[0] ** 2 / 4)
    return lead, Add(*(c * X**k for k, c in enumerate(reversed([1, *rest]))))


def _bases(base: Expr, side: Side) -> tuple[Expr, list[tuple[Expr, int]]] | None:
    """Write a base as a constant times whole powers of standard positive bases, if possible."""
    if not _is_small_polynomial(base):
        is_fraction = base.is_Add and base.is_rational_function(X)
        if is_fraction and degree_bound(base, X) <= MAX_DEGREE // 2:
            top, bottom = (_bases(part, side) for part in base.as_numer_denom())
            if top is None or bottom is None:
                return None
            return top[0] / bottom[0], [*top[1], *((piece, -n) for piece, n in bottom[1])]
        found = side(base)
        return (S(found), [(found * base, 1)]) if found else None
    constant, bases = S.One, []
    for part in Mul.make_args(factored(base) if degree_bound(base, X) > 1 else base):
        piece, count = part.as_base_exp()
        if not piece.has(X):
            constant *= part
            continue
        lead, monic = _monic(piece)
        if not (found := side(monic)):
            return None
        constant *= (found * lead) ** count
        bases.append((found * monic, int(count)))
    return constant, bases


def _apart(product: Expr, side: Side) -> tuple[Expr, Expr, Expr]:
    constant, rest = product.as_independent(X, as_Add=False)
    exponent, factor = S.Zero, S.One
    if rest == 1:
        return constant, exponent, factor
    for part in Mul.make_args(rest):
        base, n = part.as_base_exp()
        n = unheld(n)
        if not base.has(X):
            exponent += n * logarithm(base)
        elif isinstance(base, sympy.gamma):
            exponent += n * sympy.loggamma(base.args[0])
        elif base.is_Mul or base.is_Pow or isinstance(base, sympy.exp):
            size, inner, leftover = _apart(base, side)
            if leftover == 1 and not n.has(X):
                constant, exponent = constant * power(size, n), exponent + n * inner
            else:
                exponent += n * sympy.log(base)
        elif found := _bases(base, side):
            size, pieces = found
            if size.is_negative and not n.is_integer:
                raise _not_real(part)
            for piece, count in pieces:
                exponent += n * count * sympy.log(piece, evaluate=False)
            if n.has(X):
                exponent += n * logarithm(size)
            else:
                constant *= power(size, n)
        elif n.is_Integer:
            factor *= part
        else:
            exponent += n * sympy.log(base)
    return constant, exponent, factor


def _in_standard_form(expr: Expr, side: Side, masks: dict[Expr, Expr]) -> Expr:
    """Put the parts of an exponent in standard form, and hide them from ``expand``."""
    hidden = partial(mask, masks=masks)
    if expr.is_Atom:
        return expr
    if expr.is_Add or expr.is_Mul:
        return expr.func(*(_in_standard_form(part, side, masks) for part in expr.args))
    if not expr.has(X):
        return hidden(expr) if not expr.is_Pow or not expr.base.is_Symbol else expr
    base, n = expr.as_base_exp()
    n = unheld(n)
    if n.is_Integer and 1 < n <= 8 and (degree_bound(expr, X) <= MAX_DEGREE or base == X):
        return _in_standard_form(base, side, masks) ** n
    if base is S.Exp1 and _is_small_polynomial(n) and degree_bound(n, X) == 1:
        return hidden(exponential(n.xreplace({X: 0}))) * hidden(sympy.exp(n.diff(X) * X))
    if isinstance(expr, sympy.log) and not isinstance(expr.args[0], sympy.gamma):
        constant, exponent, factor = _apart(expr.args[0], side)
        if factor == 1 and exponent != expr:
            if constant.is_negative:
                raise _not_real(expr)
            return _in_standard_form(logarithm(constant) + exponent, side, masks)
    elif base == X and n.is_Integer:
        return X**n
    elif expr.is_Pow and not n.has(X) and _is_small_polynomial(base):
        if (found := _bases(base, side)) is None:
            return hidden(expr)
        size, pieces = found
        if size.is_negative and not n.is_integer:
            raise _not_real(expr)
        powers = (piece ** (count * n) for piece, count in pieces)
        parts = (part if part.as_base_exp()[0] == X else hidden(part) for part in powers)
        return hidden(power(size, n)) * Mul(*parts)
    return hidden(expr)
