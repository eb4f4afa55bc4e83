"""Write sums of logarithms shortly."""

import math
from collections import Counter
from collections.abc import Iterable

import sympy
from sympy import Add, Expr, S

from .internals import unevaluated
from .special import Tail

SMALL_PRIMES = tuple(sympy.primerange(100))  # a larger factor seldom recurs
MAX_JOINED_POWER = 40  # a higher power inside one logarithm is too long to read


def joined_logarithms(terms: Iterable[tuple[Expr, Expr]]) -> list[Expr]:
    """Return the terms c*log(a), for pairs of c and a, with c*log(a) - c*log(b) as c*log(a/b)."""
    insides: dict[Expr, Expr] = {}
    for coefficient, argument in terms:
        side = -1 if coefficient.could_extract_minus_sign() else 1
        insides[side * coefficient] = insides.get(side * coefficient, S.One) * argument**side
    return [
        -c * quick_log(1 / inside) if sympy.numer(inside) == 1 else c * quick_log(inside)
        for c, inside in insides.items()
    ]


def quick_log(z: Expr) -> Expr:
    """Return log(z), sooner where SymPy would study z only to leave it as it is."""
    stays = (z.is_Rational and z.p > 1) or ((z.is_Mul or z.is_Add) and not z.is_number)
    return unevaluated(sympy.log, z) if stays else sympy.log(z)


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
        if isinstance(rest, sympy.log) and (factors := _factors_of(rest.args[0])):
            logs.append(term)
            powers.update({base: count * power for base, power in factors.items()})
        elif rest.has(sympy.log) and (rest.is_Mul or isinstance(rest, Tail)):
            others.append(count * rest.func(*map(with_short_logarithms, rest.args)))
        else:
            others.append(term)
    pairs = [(power, base) for base, power in powers.items() if power]
    if not pairs:
        return Add(*others)
    choices = [Add(*logs), Add(*joined_logarithms(pairs))]
    unit = sympy.gcd_list([power for power, _ in pairs])
    if all(abs(power / unit) < MAX_JOINED_POWER for power, _ in pairs):
        choices += joined_logarithms((unit, base ** (power / unit)) for power, base in pairs)
    return Add(*others, min(dict.fromkeys(choices), key=_length))


def _factors_of(number: Expr) -> dict[Expr, Expr]:
    """Return the bases and exponents of a fraction times a power of pi; none for anything else."""
    fraction, rest = number.as_coeff_Mul()
    base, power = rest.as_base_exp()
    if not (fraction.is_Rational and fraction > 0 and base in (1, S.Pi) and power.is_Rational):
        return {}
    factors = {base: power}
    for whole, side in ((fraction.p, 1), (fraction.q, -1)):
        for prime in SMALL_PRIMES:
            if whole % prime == 0:
                times = sympy.multiplicity(prime, whole)
                factors[S(prime)], whole = S(side * times), whole // prime**times
        factors[S(whole)] = S(side)
    return {base: power for base, power in factors.items() if base != 1}


def _length(logs: Expr) -> float:
    """About how many characters a sum of logarithms takes."""
    digits = sum(math.log10(abs(number.p) * number.q) for number in logs.atoms(sympy.Rational))
    return digits + 3 * sympy.count_ops(logs)
