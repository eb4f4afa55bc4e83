"""Recognise a multiple of a normal, Laplace or gamma density among typed formulas.

The general path expands a formula and integrates it in SymPy, which takes milliseconds. These
families are the ones that people type most, and their terms and masses are ready made.
"""

from dataclasses import replace

import sympy
from sympy import Expr, Mul, S

from ..._exact.forms import build, exponential, power
from ..._exact.quantities import from_expr, sign, sqrt, to_expr
from ..._numerics import fmpq
from ..._roots.polynomials import rational_polynomial
from ..._roots.terms import Term, X
from ..continuous import Exponential, Gamma, Laplace, Normal
from ..family import Family

ROOT_TWO_PI = sympy.sqrt(2 * sympy.pi)
Match = tuple[Family, Expr]  # a family, and the integral of the formula without its constant


def family_terms(expr: Expr) -> list[Term] | None:
    """Return the terms of a formula on the whole line, if it is a known density times a constant.

    >>> ((mass, _),) = family_terms(3 * sympy.exp(-(X**2)))
    >>> to_expr(mass)
    3*sqrt(pi)
    """
    if expr.free_symbols != {X}:
        return None
    formula, on_half_line = _without_switch(expr)
    factors = Mul.make_args(formula)
    constants = [factor for factor in factors if not factor.has(X)]
    varying = [factor for factor in factors if factor.has(X)]
    exponents = [factor.args[0] for factor in varying if isinstance(factor, sympy.exp)]
    others = [factor for factor in varying if not isinstance(factor, sympy.exp)]
    if len(exponents) != 1:
        return None
    if on_half_line:
        match = _gamma(exponents[0], Mul(*others))
    else:
        match = None if others else _normal(exponents[0]) or _laplace(exponents[0])
    if match is None:
        return None
    family, integral = match
    mass = build(Mul, *constants, integral)
    if sign(weight := from_expr(mass)) <= 0:
        return None
    terms = family.weighted(weight)
    if len(terms) > 1:  # each side of a kink is shown without its Abs
        return terms
    ((own, kernel),) = terms
    return [Term(own, replace(kernel, shown=lambda: formula / to_expr(own)))]


def _without_switch(expr: Expr) -> tuple[Expr, bool]:
    """Take away what only sets a formula to 0 for x < 0, and say whether there was such a thing."""
    factors = list(Mul.make_args(expr))
    for index, factor in enumerate(factors):
        if isinstance(factor, sympy.Heaviside) and factor.args[0] == X:
            factors[index] = S.One
            return build(Mul, *factors), True
        if isinstance(factor, sympy.Piecewise) and len(factor.args) == 2:
            (first, condition), (second, otherwise) = factor.args
            if otherwise is not S.true or not condition.is_Relational:
                continue
            if {condition.lhs, condition.rhs} != {X, S.Zero} or condition.rel_op in ("==", "!="):
                continue
            right, left = (first, second) if condition.gts == X else (second, first)
            if left == 0:
                factors[index] = right
                return build(Mul, *factors), True
    return expr, False


def _coefficients(expr: Expr, degree: int) -> list[fmpq] | None:
    polynomial = rational_polynomial(expr)
    return polynomial.coeffs() if polynomial and polynomial.degree() == degree else None


def _normal(exponent: Expr) -> Match | None:
    coefficients = _coefficients(exponent, 2)
    if coefficients is None or coefficients[2] > 0:
        return None
    c, b, a = coefficients
    mean, sd = -b / (2 * a), sqrt(-1 / (2 * a))
    peak = exponential(to_expr(c + b * mean / 2))
    return Normal(mean, sd), Mul(ROOT_TWO_PI, to_expr(sd), peak)


def _laplace(exponent: Expr) -> Match | None:
    slope, distance = exponent.as_coeff_Mul()
    if not isinstance(distance, sympy.Abs) or slope > 0:
        return None
    line = _coefficients(distance.args[0], 1)
    if line is None:
        return None
    scale = -1 / (from_expr(slope) * abs(line[1]))
    return Laplace(-line[0] / line[1], scale), to_expr(2 * scale)


def _gamma(exponent: Expr, front: Expr) -> Match | None:
    line = _coefficients(exponent, 1)
    base, degree = front.as_base_exp() if front != 1 else (X, S.Zero)
    if line is None or line[0] != 0 or line[1] > 0:
        return None
    if base != X or not degree.is_Rational or degree <= -1:
        return None
    shape, scale = degree + 1, to_expr(-1 / line[1])
    if shape == 1:
        return Exponential(1 / scale), scale
    return Gamma(shape, scale), build(sympy.gamma, shape) * power(scale, shape)
