"""Build expressions as a person would write them, and never in a way that makes SymPy hang."""

import math
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import cmp_to_key

import sympy
from mpmath.libmp import from_str, to_str
from sympy import Add, Basic, Expr, Mul, Rational, S

from .._numerics import enclose, precision
from .._numerics.functions import FUNCTIONS
from ..errors import InvalidInput
from .constants import Certified, HeldRational
from .internals import binary_form, unevaluated
from .prints_as import StandIn

HEAVY_POWER, VAST_POWER = 200, 10**5  # exponents that slow logcombine down, and that make it hang
VAST_EXPONENT = 10**100  # SymPy's exp may hang on a larger argument
TALL_BASE = 10**12  # a power of a taller number stays held, as even a small exponent is slow
LARGEST_ROOTED, LARGEST_FACTORED = 10**30, 10**60  # SymPy looks for squares by factoring
MAX_NUMBER_BITS, MAX_POWER_BITS = 400, 4000  # of a power that is written out, and worked out
MAX_ROOT_INDEX = 100  # SymPy simplifies a higher root slowly
SHORT_HEIGHT = 10**4  # a root is simplified if that leaves no taller numbers than this
MAX_DECIMAL_EXPONENT = 4000  # Python turns no longer integer into text

# Without a logarithm or one of these in its argument, an exponential stays as written.
_NOT_EXACT_REALS = sympy.Float, sympy.I, sympy.oo, -sympy.oo, sympy.zoo, sympy.nan
_PLACEHOLDER = sympy.Dummy()


def height(expr: Expr) -> int:
    """Return the largest numerator or denominator in an expression."""
    return max((max(abs(number.p), number.q) for number in expr.atoms(Rational)), default=1)


def hold(number: Rational) -> Expr:
    """Keep SymPy from computing with a rational."""
    return HeldRational(number) if number > 0 else -HeldRational(-number)


def release(expr: Expr) -> Expr:
    """Undo ``hold`` wherever that is cheap, so that exact arithmetic sees the numbers."""
    literals = expr.atoms(HeldRational)
    if not literals:
        return expr
    for part in expr.atoms(sympy.Pow):
        if part.base.is_number and height(part.base) > TALL_BASE:
            literals -= part.exp.atoms(HeldRational)
    return expr.xreplace({held: held.doit() for held in literals})


def unheld(exponent: Expr) -> Expr:
    """Undo ``hold`` in an exponent that has left its base."""
    return exponent.xreplace({literal: literal.value for literal in exponent.atoms(HeldRational)})


def power(base: Expr, exponent: Expr) -> Expr:
    """Return base**exponent, evaluated only if that is quick and leaves it short."""
    if isinstance(base, sympy.exp) or base is S.Exp1:
        return exponential(base.as_base_exp()[1] * exponent)
    constant, rest = exponent.as_coeff_Add()
    if not constant.is_Rational or constant == 0 or base in (S.Zero, S.One) or exponent in (1, -1):
        return base**exponent
    size = height(base) if base.is_number or base.is_Mul else 1
    if rest == 0 and exponent.q == 2 and base.is_Rational and size > LARGEST_ROOTED and base > 0:
        root = Rational(math.isqrt(base.p), math.isqrt(base.q))
        return power(root, 2 * exponent) if root**2 == base else HeldRational(base) ** exponent
    top, index = abs(constant.p), constant.q
    most_bits = MAX_NUMBER_BITS if base.is_number else MAX_POWER_BITS
    if index == 1 and top * (size - 1).bit_length() <= most_bits:
        return base**exponent
    if 1 < index <= MAX_ROOT_INDEX and (top + index) * size.bit_length() <= MAX_POWER_BITS:
        plain = base**exponent
        if index == 2 or height(plain) <= max(size, SHORT_HEIGHT):
            return plain
    held = hold(constant) + rest
    if index == 1 and not base.is_positive:
        factor, other = base.as_coeff_Mul()
        return sympy.sign(factor) ** exponent * abs(factor) ** held * other**exponent
    return base**held


def exponential(argument: Expr) -> Expr:
    """Return exp(argument), with exp(r log a) written as a power."""
    powers, rest = [], []
    for term in Add.make_args(argument):
        logs = [factor for factor in Mul.make_args(term) if isinstance(factor, sympy.log)]
        if len(logs) == 1 and not (term / logs[0]).has(sympy.log):
            base, exponent = logs[0].args[0], term / logs[0]
            is_ratio = base.free_symbols and sympy.denom(base) != 1
            if is_ratio and exponent.could_extract_minus_sign():
                base, exponent = 1 / base, -exponent
            powers.append(power(base, exponent))
        else:
            rest.append(term)
    argument = Add(*rest)
    has_held_logarithm = argument.has(HeldRational) and argument.has(sympy.log)
    if has_held_logarithm or has_heavy_logarithm(argument) or _is_vast(argument):
        return Mul(*powers, unevaluated(Exp, argument))
    inert = not argument.is_Atom and not argument.has(sympy.log, *_NOT_EXACT_REALS)
    return Mul(*powers, unevaluated(sympy.exp, argument) if inert else sympy.exp(argument))


def _is_vast(expr: Expr) -> bool:
    if expr.is_Number or not expr.is_number:
        return False
    with precision(64):
        return abs(enclose(expr)).upper() > VAST_EXPONENT


def has_heavy_logarithm(expr: Expr, largest: int = HEAVY_POWER) -> bool:
    """Whether ``logcombine``, which ``exp`` and ``simplify`` call, would form a large power."""
    return expr.has(sympy.log) and any(
        height(product.args[0]) > largest
        and any(isinstance(f, sympy.log) and (f.is_number or height(f) > 1) for f in product.args)
        for product in expr.atoms(Mul)
    )


class Exp(StandIn, Certified, sympy.Function):
    """exp(z) for a z that is vast or has logarithms in it, on which SymPy's own may hang."""

    original = sympy.exp

    @classmethod
    def eval(cls, z: Expr) -> Expr | None:
        return exponential(z) if z.is_number else None

    @property
    def is_removable(self) -> bool:
        return not self.is_number

    def _eval_is_positive(self) -> bool | None:
        return self.args[0].is_real or None

    def fdiff(self, argindex: int = 1) -> Expr:
        return self

    def doit(self, **hints: object) -> Expr:
        z = self.args[0].doit(**hints)
        return exponential(z) if z.is_number else sympy.exp(z)

    def inverse(self, argindex: int = 1) -> Callable[[Expr], Expr]:
        return sympy.log


def safe_exp(argument: Expr) -> Expr:
    """Return exp(argument), in a form that cannot hang, now or when its symbols get values."""
    return Exp(argument) if argument.has(sympy.log) else sympy.exp(argument)


def logarithm(argument: Expr) -> Expr:
    """Return one logarithm of a positive product, less the factors that are exponentials."""
    factors = Mul.make_args(argument)
    exponents = [f.as_base_exp()[1] for f in factors if f.as_base_exp()[0] is S.Exp1]
    rest = Mul(*(f for f in factors if f.as_base_exp()[0] is not S.Exp1))
    if rest.is_Pow and rest.base.is_positive:
        return Add(*exponents) + unheld(rest.exp) * sympy.log(rest.base)
    return Add(*exponents) + sympy.log(rest)


def split_logarithm(expr: Expr, positive: bool = False) -> Expr:
    """Return the log of a density as a sum; whole powers split only if ``positive``."""
    if isinstance(expr, sympy.Piecewise):
        return piecewise(
            (split_logarithm(value, positive), condition) for value, condition in expr.args
        )
    if expr == 0:
        return S.NegativeInfinity
    logs, rest = [], S.One
    for factor in Mul.make_args(expr):
        base, exponent = factor.as_base_exp()
        if base is S.Exp1 or (not factor.is_number and (positive or not exponent.is_Integer)):
            logs.append(exponent * sympy.log(base))
        else:
            rest *= factor
    return Add(*logs) + sympy.log(rest)


def square_root(argument: Expr) -> Expr:
    """Return the root of a sum with its fractions cleared and its square factors taken outside."""
    if not argument.is_Add:
        return power(argument, S.Half)
    content, inside = argument.primitive()
    whole = content.p * content.q
    outside = _root_of_square_factor(whole)
    return Rational(outside, content.q) * sympy.sqrt(whole // outside**2 * inside)


def _root_of_square_factor(whole: int) -> int:
    """Return the largest number, of those that are quick to find, whose square divides another."""
    if math.isqrt(whole) ** 2 == whole:
        return math.isqrt(whole)
    if whole >= LARGEST_FACTORED:
        return 1
    factors = sympy.factorint(whole, limit=1000, use_rho=False, use_pm1=False)
    return math.prod(int(prime) ** int(count // 2) for prime, count in factors.items())


def product(*factors: Expr) -> Expr:
    """Return ``Mul(*factors)``, sooner if one is an exponential, which SymPy would build anew."""
    parts = [part for factor in factors for part in Mul.make_args(factor)]
    exponentials = [part for part in parts if isinstance(part, sympy.exp) or part is S.Exp1]
    if len(exponentials) != 1 or exponentials[0].is_number:
        return Mul(*factors)
    rest = Mul(_PLACEHOLDER, *(part for part in parts if part is not exponentials[0]))
    coefficient, others = rest.as_coeff_mul()
    if not rest.is_Mul or _PLACEHOLDER not in others or rest.has(*_NOT_EXACT_REALS):
        return Mul(*factors)
    others = [exponentials[0] if part is _PLACEHOLDER else part for part in others]
    others.sort(key=cmp_to_key(sympy.Basic.compare))  # the order in which Mul keeps its factors
    return Mul(*(others if coefficient is S.One else [coefficient, *others]), evaluate=False)


def _sum(*terms: Expr) -> Expr:
    """Return ``Add(*terms)``, sooner for multiples of exponentials, which SymPy builds anew."""
    shapes = {term.as_coeff_Mul(rational=True)[1] for term in terms}
    are_exponentials = all(isinstance(own, sympy.exp) and not own.is_number for own in shapes)
    if not are_exponentials or len(shapes) < len(terms):
        return Add(*terms)
    return Add(*sorted(terms, key=cmp_to_key(Basic.compare)), evaluate=False)  # as Add keeps them


def beta_in_gammas(a: Expr, b: Expr) -> Expr:
    """Return the beta function as a ratio of gamma functions."""
    return sympy.gamma(a) * sympy.gamma(b) / sympy.gamma(a + b)


def _beta(a: Expr, b: Expr) -> Expr:
    if 1 in (a, b):
        return 1 / (a * b)
    if all((2 * part).is_Integer and 0 <= part <= 20 for part in (a, b)):
        return beta_in_gammas(a, b)
    return sympy.beta(a, b, evaluate=False)


BUILDERS: dict[type, Callable[..., Expr]] = {
    Add: _sum,
    Mul: product,
    sympy.Pow: power,
    sympy.exp: exponential,
    sympy.beta: _beta,
}


def build(function: type[Basic], *arguments: Basic) -> Expr:
    """Call a SymPy function, in a way that cannot hang or give a vast number."""
    entry = FUNCTIONS.get(function)
    limit = entry.largest_exact if entry else None
    if limit and any(abs(z) > limit if z.is_Rational else z.has(HeldRational) for z in arguments):
        held = [hold(z) if z.is_Rational and z != 0 else z for z in arguments]
        if function is sympy.binomial and held[1].is_number and held[1] != 0:
            return unevaluated(function, *held)  # SymPy would write it in gammas, and slowly
        return function(*held)
    return BUILDERS.get(function, function)(*arguments)


def substitute(expr: Basic, values: Mapping[Basic, Basic]) -> Basic:
    """Replace parts all at once, as ``xreplace`` does, but through the safe builders."""
    if expr in values:
        return values[expr]
    parts = [substitute(part, values) for part in expr.args]
    is_unchanged = all(new is old for new, old in zip(parts, expr.args))
    return expr if is_unchanged else build(expr.func, *parts)


def piecewise(branches: Iterable[tuple[Expr, Basic | bool]]) -> Expr:
    """Return a ``Piecewise`` without SymPy's slow study of its conditions."""
    return sympy.Piecewise(*branches, evaluate=False)


def without_floats(expr: Basic) -> Basic:
    """Replace each ``Float`` in a SymPy object by its shortest decimal."""
    return substitute(expr, {part: shortest_decimal(part) for part in expr.atoms(sympy.Float)})


def shortest_decimal(number: sympy.Float) -> Rational:
    """Return the shortest decimal that rounds to a float at its own precision."""
    binary, bits = binary_form(number)
    digits = max(1, int((bits - 1) * math.log10(2)))
    while from_str(text := to_str(binary, digits), bits, "n") != binary:
        digits += 1
    decimal = Decimal(text)
    if abs(decimal.adjusted()) > MAX_DECIMAL_EXPONENT:
        raise InvalidInput(f"{decimal:.3e} is too large or too small to be written out exactly")
    return Rational(*decimal.as_integer_ratio())
