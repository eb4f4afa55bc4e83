"""Join the logarithms in a sum: those with like coefficients, and those of constants."""

import math
from collections import Counter

import sympy
from sympy import Add, Expr, S

from .special import Tail


def with_logarithms_joined(expr: Expr) -> Expr:
    """Write c*log(a) - c*log(b) as c*log(a/b), throughout the rational part of an expression."""
    is_arithmetic = expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer)
    if not is_arithmetic or not expr.has(sympy.log):
        return expr
    parts = [with_logarithms_joined(part) for part in expr.args]
    if not expr.is_Add:
        return expr.func(*parts)
    insides: dict[Expr, Expr] = {}
    rest = []
    for term in parts:
        coefficient, log = term.as_independent(sympy.log, as_Add=False)
        if not isinstance(log, sympy.log):
            rest.append(term)
            continue
        side = -1 if coefficient.could_extract_minus_sign() else 1
        insides[side * coefficient] = insides.get(side * coefficient, S.One) * log.args[0] ** side
    logs = (
        c * sympy.log(inside) if sympy.fraction(inside)[0] != 1 else -c * sympy.log(1 / inside)
        for c, inside in insides.items()
    )
    return Add(*rest, *logs) if len(rest) + len(insides) < len(parts) else Add(*parts)


def with_short_logarithms(expr: Expr) -> Expr:
    """Join the logarithms of fractions and of pi in each sum, and take high powers out of them.

    >>> from sympy import log, pi
    >>> with_short_logarithms(-log(4) - log(2 * pi)), with_short_logarithms(log(7 * 3**100) / 2)
    (-log(8*pi), log(7)/2 + 50*log(3))
    """
    powers: Counter[Expr] = Counter()
    logs, others = [], []
    for term in Add.make_args(expr):
        count, rest = term.as_coeff_Mul()
        argument = rest.args[0] if isinstance(rest, sympy.log) else S.Zero
        fraction, power = argument.as_coeff_exponent(S.Pi)
        if not (fraction.is_Rational and fraction > 0 and power.is_Rational):
            inside = rest.has(sympy.log) and (rest.is_Mul or isinstance(rest, Tail))
            others.append(
                count * rest.func(*map(with_short_logarithms, rest.args)) if inside else term
            )
            continue
        logs.append(term)
        powers[S.Pi] += count * power
        for whole, side in ((fraction.p, count), (fraction.q, -count)):
            for prime in sympy.sieve.primerange(100):
                whole //= prime ** (times := sympy.multiplicity(prime, whole))
                powers[S(prime)] += side * times
            powers[S(whole)] += side * int(whole > 1)
    if not (used := {base: power for base, power in powers.items() if power}):
        return Add(*others)
    unit = sympy.gcd_list(list(used.values()))
    alike = (e * sympy.log(sympy.prod(b for b in used if used[b] == e)) for e in set(used.values()))
    choices = [Add(*logs), Add(*alike)]
    if max(abs(power / unit) for power in used.values()) < 40:
        unit *= -1 if max(used.values()) < 0 else 1
        choices.append(unit * sympy.log(sympy.prod(base ** (e / unit) for base, e in used.items())))
    return Add(*others, min(choices, key=_length))


def _length(logs: Expr) -> float:
    """About how many characters a sum of logarithms takes."""
    digits = sum(math.log10(abs(number.p) * number.q) for number in logs.atoms(sympy.Rational))
    return digits + 3 * sympy.count_ops(logs)
