"""Write sums of logarithms of constants shortly."""

import math
from collections import Counter

import sympy
from sympy import Add, Expr, S

from .special import Tail


def with_short_logarithms(expr: Expr) -> Expr:
    """Join the logarithms of fractions and of pi in each sum, and take high powers out of them.

    >>> from sympy import log, pi
    >>> with_short_logarithms(-log(4) - log(2 * pi)), with_short_logarithms(log(3**100) / 2)
    (-log(8*pi), 50*log(3))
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
