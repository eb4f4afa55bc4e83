"""Positive products of powers in symbols: their logarithms, and their shortest form."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import sympy
from sympy import Add, Expr, Mul, S

from .forms import beta_in_gammas, exponential, logarithm, power
from .logarithms import quick_log
from .special import Tail
from .tidying import compact, length, shortest, tidy

MAX_SHIFT = 8  # gamma(z + n) is written through gamma(z) up to this n
MAX_DEGREE = 8  # of a sum of exponentials that is factored as a polynomial


@lru_cache(maxsize=4096)
def log_of_product(product: Expr) -> Expr:
    """Return the logarithm of a positive product, with common powers in front.

    A ratio and its inverse give the same logarithm, with opposite signs.

    >>> a, b, k = sympy.symbols("a b k", positive=True)
    >>> log_of_product((k / b) ** k / (k / a) ** k), log_of_product(b**2 / a**2)
    (k*log(a/b), -2*log(a/b))
    """
    if product.is_number:
        return logarithm(product)
    if product.has(sympy.gamma, sympy.beta):  # SymPy does not see what cancels within these
        product = shortest(product, _in_unshifted_gammas(product))
    exponent, powers = _gathered(shortest(product, _factored_in_exponentials(product)))
    return exponent + Add(*(count * quick_log(base) for base, count in powers.items()))


@lru_cache(maxsize=4096)
def joined_powers(product: Expr) -> Expr:
    """Return a positive product with one power for each base, and one base for each exponent.

    >>> a, b, k = sympy.symbols("a b k", positive=True)
    >>> joined_powers((b * a**k / b ** (k + 1)) ** (1 / k))
    a/b
    """
    exponent, powers = _gathered(product)
    return exponential(exponent) * Mul(*(power(base, count) for base, count in powers.items()))


def is_symbolic_power(expr: Expr) -> bool:
    """Whether an expression is a power or an exponential with a symbol in its exponent."""
    return bool(expr.as_base_exp()[1].free_symbols)


def _gathered(product: Expr) -> tuple[Expr, dict[Expr, Expr]]:
    """Write a product as exp(exponent) times a power of each of a few bases."""
    exponent = S.Zero
    bases: dict[Expr, list[tuple[Expr, Expr]]] = defaultdict(list)
    for base, count in _powers_in(product, S.One):
        if base is S.Exp1:
            exponent += count
            continue
        for term in Add.make_args(sympy.expand_mul(count)):
            multiple, unit = term.as_coeff_Mul()
            bases[unit].append((base, multiple))
    powers: dict[Expr, Expr] = defaultdict(lambda: S.Zero)
    for unit, pairs in bases.items():
        shared = sympy.gcd_list([multiple for base, multiple in pairs if base != 1])
        joined = Mul(*(power(base, multiple / shared) for base, multiple in pairs if base != 1))
        if joined != 1:
            core, multiple = _without_common_power(joined)
            powers[core] += multiple * shared * unit
    return tidy(exponent), {core: tidy(count) for core, count in powers.items()}


def _powers_in(product: Expr, times: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Yield positive bases with their exponents, for a positive product to the power ``times``."""
    rest = []
    for factor in Mul.make_args(product):
        base, exponent = factor.as_base_exp()
        if base is S.Exp1:
            yield base, exponent * times
        elif exponent.free_symbols:
            yield from _powers_in(base, exponent * times)
        else:
            rest.append(factor)
    yield Mul(*rest), times


def _without_common_power(product: Expr) -> tuple[Expr, Expr]:
    """Write a positive product as core**multiple, where its inverse would have the same core."""
    if product.is_number:
        is_reciprocal = product.is_Rational and product.p == 1
        return (1 / product, S.NegativeOne) if is_reciprocal else (product, S.One)
    pairs = [factor.as_base_exp() for factor in Mul.make_args(product)]
    core, multiple = product, abs(pairs[-1][1])
    if multiple.is_Rational and all(abs(count) == multiple for _, count in pairs):
        core = Mul(*(base ** (count / multiple) for base, count in pairs))
    if core == product or (multiple.is_even and not core.is_positive):
        core, multiple = product, S.One
    if _simplicity(1 / core) < _simplicity(core):
        return 1 / core, -multiple
    return core, multiple


def _simplicity(ratio: Expr) -> tuple[int, int, str]:
    top = sympy.fraction(ratio)[0]
    return length(ratio), length(top), str(top)


def _in_unshifted_gammas(expr: Expr) -> Expr:
    def is_opened(part: Expr, kind: type[Expr]) -> bool:
        return isinstance(part, kind) and not part.is_number

    def as_gammas(beta: Expr) -> Expr:
        if any(shape.is_Number and shape > MAX_SHIFT for shape in beta.args):
            return sympy.beta(*sympy.ordered(beta.args), evaluate=False)
        return beta_in_gammas(*beta.args)

    def unshifted(gamma: Expr) -> Expr:
        is_near = abs(gamma.args[0].as_coeff_Add()[0]) <= MAX_SHIFT
        return sympy.expand_func(gamma, deep=False) if is_near else gamma

    expr = expr.replace(lambda part: is_opened(part, sympy.beta), as_gammas)
    return expr.replace(lambda part: is_opened(part, sympy.gamma), unshifted)


@lru_cache(maxsize=1024)
def _factored_in_exponentials(expr: Expr) -> Expr:
    """Factor an expression, seeing that exp(a + b) and exp(2*a) are made of exp(a) and exp(b)."""
    exponents = {
        part: sympy.expand_mul(part.exp).as_coefficients_dict()
        for part in expr.atoms(sympy.exp)
        if part.free_symbols
    }
    has_sum = any(factor.as_base_exp()[0].is_Add for factor in Mul.make_args(expr))
    if len(exponents) < 2 or not has_sum:
        return expr
    units: dict[Expr, Expr] = {}
    for terms in exponents.values():
        for monomial, count in terms.items():
            units[monomial] = sympy.gcd(units.get(monomial, count), count)
    unknowns = {monomial: sympy.Dummy(positive=True) for monomial in sympy.ordered(units)}
    degrees = {
        part: {unknowns[monomial]: count / units[monomial] for monomial, count in terms.items()}
        for part, terms in exponents.items()
    }
    if any(abs(degree) > MAX_DEGREE for own in degrees.values() for degree in own.values()):
        return expr
    rational = expr.xreplace(
        {part: Mul(*map(sympy.Pow, own, own.values())) for part, own in degrees.items()}
    )
    back = {unknowns[monomial]: sympy.exp(unit * monomial) for monomial, unit in units.items()}
    return sympy.powsimp(compact(rational).xreplace(back), combine="exp")


@lru_cache(maxsize=1024)
def factored_in_roots(expr: Expr) -> Expr:
    """Factor a fraction with a sum in its denominator, seeing that a is the square of sqrt(a)."""
    if expr.has(Tail):  # its arguments are factored by themselves
        return expr
    powers = expr.atoms(sympy.Pow)
    rooted = {part.base for part in powers if abs(part.exp) == S.Half and _is_short(part.base)}
    divisors = (part.base for part in powers if part.exp.is_negative)
    if not rooted or not any(divisor.is_Add for divisor in divisors):
        return expr
    roots = {base: sympy.Dummy(positive=True) for base in sympy.ordered(rooted)}
    in_roots = expr.xreplace({base: root**2 for base, root in roots.items()})
    short = compact(_factored_in_exponentials(in_roots))
    return short.xreplace({root: sympy.sqrt(base) for base, root in roots.items()})


def _is_short(base: Expr) -> bool:
    """Whether a base is a positive symbol, or the complement of a probability."""
    return any(part.is_Symbol and part.is_positive for part in (base, 1 - base))
