"""Shorten formulas in symbols with a few cheap steps; ``simplify`` is too slow and too bold."""

from functools import lru_cache
from typing import TypeVar

import sympy
from sympy import Add, Basic, Expr, Mul, S
from sympy.polys.rings import PolyRing

from .._numerics import arb, ball_function, enclose, fmpq_mpoly_ctx, precision
from .._numerics.enclosure import can_enclose
from .forms import square_root
from .logarithms import joined_logarithms, quick_log

MAX_MULTIPLIED_OUT = 60  # operations
MAX_POWER = 32  # a higher power is not multiplied out
MAX_MASKS = 12  # a formula with more functions in it is slow to expand, and gains little
TRIAL_BITS = 80

Formula = TypeVar("Formula", bound=Basic)


class Mask(sympy.Symbol):
    """A symbol that stands for a hidden part of a formula."""

    __slots__ = ()

    @classmethod
    def class_key(cls) -> tuple[int, int, str]:
        """Sort by name among the symbols, since that order picks the sign of a difference."""
        return sympy.Symbol.class_key()


def _is_opaque(expr: Expr) -> bool:
    """Whether an expression is anything but rational arithmetic at its top."""
    if expr.is_Pow:
        return not (expr.exp.is_Integer and abs(expr.exp) <= MAX_POWER)
    return not (expr.is_Symbol or expr.is_Rational or expr.is_Add or expr.is_Mul)


def mask(part: Expr, masks: dict[Expr, Expr]) -> Expr:
    """Return the symbol that hides a part from SymPy's algebra, and note it in ``masks``."""
    return masks.setdefault(part, Mask(f"~{len(masks)}"))


def masked(expr: Expr, masks: dict[Expr, Expr]) -> Expr:
    """Hide each part that is not rational arithmetic behind a symbol, noted in ``masks``."""
    if expr.is_Pow and _is_opaque(expr) and expr.free_symbols and expr.exp.as_coeff_Mul()[0] < 0:
        return 1 / masked(expr.base**-expr.exp, masks)
    if _is_opaque(expr):
        return mask(expr, masks)
    return expr.func(*(masked(part, masks) for part in expr.args)) if expr.args else expr


def unmasked(expr: Expr, masks: dict[Expr, Expr]) -> Expr:
    """Undo ``masked``."""
    return expr.xreplace({symbol: part for part, symbol in masks.items()})


@lru_cache(maxsize=1 << 14)
def replaced(expr: Formula, pairs: frozenset[tuple[Expr, Expr]]) -> Formula:
    """Do what ``xreplace`` does, but only once for a part that many cases share."""
    for old, new in pairs:
        if expr == old:
            return new
    parts = tuple(replaced(part, pairs) for part in expr.args)
    return expr if parts == expr.args else _rebuilt(expr, parts)


def _rebuilt(expr: Basic, parts: tuple[Basic, ...]) -> Basic:
    return quick_log(*parts) if type(expr) is sympy.log else expr.func(*parts)


@lru_cache(maxsize=1 << 14)
def length(expr: Basic) -> int:
    """Return the operations in a formula. ``count_ops`` would rebuild each product to count them.

    >>> a, b = sympy.symbols("a b")
    >>> length(-a / (2 * b)), length(sympy.log(a - b))
    (3, 2)
    """
    if expr.is_Add or expr.is_Mul:
        terms = Add.make_args(expr)
        has_leading_minus = all(term.as_coeff_Mul()[0].is_negative for term in terms)
        return has_leading_minus + len(terms) - 1 + sum(map(_unsigned_length, terms))
    if expr.is_Pow and expr.exp is S.NegativeOne:
        return 1 + length(expr.base)
    if expr.is_Pow or (expr.is_Function and not expr.is_Piecewise and isinstance(expr, Expr)):
        return 1 + sum(map(length, expr.args))
    return 0 if expr.is_Symbol else sympy.count_ops(expr)


@lru_cache(maxsize=1 << 14)
def _unsigned_length(term: Expr) -> int:
    """Return the length of a term without its sign, as one numerator over one denominator."""
    coefficient, factors = term.as_coeff_mul()
    above, below = [], []
    for factor in factors:
        base, exponent = factor.as_base_exp()
        if exponent is S.NegativeOne:
            below.append(length(base))
        elif exponent.as_coeff_Mul()[0].is_negative:
            below.append(length(factor) - 1)
        else:
            above.append(length(factor))
    if abs(coefficient.p) != 1 or not above:
        above.append(0)
    if coefficient.q != 1:
        below.append(0)
    return len(above) + len(below) - 1 + sum(above) + sum(below)


def shortest(*forms: Expr) -> Expr:
    """Return the first of the forms with the fewest operations."""
    return forms[0] if len(set(forms)) == 1 else min(forms, key=length)


@lru_cache(maxsize=4096)
def may_be_equal(first: Expr, second: Expr) -> bool:
    """Whether two formulas agree at one trial point, which spares most pairs the slow algebra."""
    if not (can_enclose(first) and can_enclose(second)):
        return True
    symbols = sorted(first.free_symbols | second.free_symbols, key=lambda symbol: symbol.name)
    with precision(TRIAL_BITS):
        point = [_trial_value(symbol, k) for k, symbol in enumerate(symbols)]
        a, b = (ball_function(formula, symbols)(*point) for formula in (first, second))
    return a.overlaps(b) and a.is_finite() == b.is_finite()


def _trial_value(symbol: sympy.Symbol, index: int) -> arb:
    """Return a value that suits a scale or a probability, and is small for a ``Dummy``."""
    size = arb(index + 2) if symbol.is_integer else arb(index + 2).log() / arb(index + 3).log()
    if type(symbol) is sympy.Dummy:
        size /= 50
    return -size if symbol.is_nonpositive else size


def _factor(rational: Expr) -> Expr:
    """Do what ``sympy.factor`` does, several times sooner."""
    content, factors = _factors(rational)
    product = Mul(*(base**count for base, count in factors))
    return Mul(content, product, evaluate=not product.is_Add or abs(content) == 1)


@lru_cache(maxsize=4096)
def _factors(rational: Expr) -> tuple[Expr, list[tuple[Expr, int]]]:
    if rational.is_Atom:
        return (rational, []) if rational.is_Number else (S.One, [(rational, 1)])
    if rational.is_Pow:
        content, factors = _factors(rational.base)
        return content**rational.exp, [(base, count * rational.exp) for base, count in factors]
    if rational.is_Mul:
        contents, lists = zip(*map(_factors, rational.args))
        return Mul(*contents), sum(lists, [])
    top, bottom = rational.as_numer_denom()
    if bottom != 1:
        return _factors(Mul(top, 1 / bottom, evaluate=False))
    ring = polynomial_ring(frozenset(top.free_symbols))
    terms = {powers: int(coefficient) for powers, coefficient in ring(top).items()}
    content, factors = fmpq_mpoly_ctx.get(("x", ring.ngens), "lex").from_dict(terms).factor()
    return S(int(content)), [(ring(base.to_dict()).as_expr(), int(n)) for base, n in factors]


@lru_cache(maxsize=256)
def polynomial_ring(symbols: frozenset[sympy.Symbol]) -> PolyRing:
    """Return the polynomials with whole coefficients in some symbols."""
    return PolyRing(sympy.Poly(Add(*symbols)).gens, sympy.ZZ)


@lru_cache(maxsize=4096)
def factored(expr: Expr) -> Expr:
    """Factor a rational expression, leaving the insides of its functions and radicals alone."""
    masks: dict[Expr, Expr] = {}
    return unmasked(_factor(masked(expr, masks)), masks)


@lru_cache(maxsize=4096)
def tidy(expr: Expr) -> Expr:
    """Return the shortest of an expression, its factors, and its terms gathered by function."""
    if expr.is_number or expr.is_Atom:
        return expr
    masks: dict[Expr, Expr] = {}
    expr = _with_logarithms_joined(_without_fractional_sums(expr))
    hidden = masked(expr, masks)
    if len(masks) > MAX_MASKS or not hidden.has(Add):
        return expr
    top, bottom = hidden.as_numer_denom()
    groups: dict[Expr, Expr] = {}
    for term in Add.make_args(sympy.expand(top)):
        coefficient, part = term.as_independent(*masks.values(), as_Add=False)
        groups[part] = groups.get(part, 0) + coefficient
    gathered = Add(*(_compact(coefficient / bottom, part) for part, coefficient in groups.items()))
    return shortest(
        _with_logarithms_joined(unmasked(gathered, masks)), unmasked(_compact(hidden), masks), expr
    )


@lru_cache(maxsize=4096)
def _without_fractional_sums(expr: Basic) -> Basic:
    """Write each product like q/(2*(1/2 - q/2)) as q/(1 - q)."""
    parts = tuple(map(_without_fractional_sums, expr.args))
    if parts != expr.args:
        expr = _rebuilt(expr, parts)
    bases = (factor.as_base_exp()[0] for factor in expr.args) if expr.is_Mul else ()
    if any(base.is_Add and base.primitive()[0] != 1 for base in bases):
        return Mul(*expr.as_content_primitive())
    return expr


def _with_logarithms_joined(expr: Expr) -> Expr:
    """Write c*log(a) - c*log(b) as c*log(a/b), throughout the rational part of an expression."""
    if _is_opaque(expr) or not expr.has(sympy.log):
        return expr
    parts = [_with_logarithms_joined(part) for part in expr.args]
    if not expr.is_Add:
        return expr.func(*parts)
    terms = [term.as_independent(sympy.log, as_Add=False) for term in parts]
    pairs = [(factor, log.args[0]) for factor, log in terms if isinstance(log, sympy.log)]
    if len(pairs) < 2 or len(logs := joined_logarithms(pairs)) == len(pairs):
        return Add(*parts)
    rest = (part for part, (_, log) in zip(parts, terms) if not isinstance(log, sympy.log))
    return Add(*rest, *logs)


def compact(expr: Expr) -> Expr:
    """Return an expression as one fraction in short factors."""
    masks: dict[Expr, Expr] = {}
    return unmasked(_compact(masked(expr, masks)), masks)


def _compact(rational: Expr, times: Expr = S.One) -> Expr:
    """Factor, but leave a**2 - b**2 as it is, and take a leading minus sign into a difference."""
    sides = []
    for side in sympy.fraction(_factor(rational)):
        binomials = (f for f in Mul.make_args(side) if f.is_Add and len(f.args) == 2)
        sums = Mul(*(binomial for binomial in binomials if not binomial.has(Mask)))
        rest = side / sums
        if sums != 1 and rest.could_extract_minus_sign() and rest.is_Mul and not sums.is_Add:
            sums, rest = -sums, -rest
        sides += [rest, shortest(sympy.expand(sums), sums)]
    return Mul(times, *sides[:2], 1 / sides[2], 1 / sides[3])


@lru_cache(maxsize=256)
def without_cancellation(number: Expr) -> Expr:
    """Return an equal number in which large terms cancel exactly, as in 1 - sqrt(1 - tiny)."""

    def expanded(expr: Expr) -> Expr:
        return sympy.expand(expr, log=False, power_exp=False, power_base=False)

    powers = [part.exp for part in number.atoms(sympy.Pow) if part.base.is_Add]
    if length(number) > MAX_MULTIPLIED_OUT or any(n.is_Rational and abs(n) > 2 for n in powers):
        return number
    number = expanded(number)
    roots, rest = sympy.sift(Add.make_args(number), has_root_of_sum, binary=True)
    if len(roots) != 1:
        return number
    (root,), rest = roots, Add(*rest)
    with precision(TRIAL_BITS):
        are_opposed = enclose(rest) * enclose(root) < 0
    return expanded(rest**2 - root**2) / (rest - root) if are_opposed else number


def degree_bound(expr: Expr, *variables: sympy.Symbol) -> int:
    """Return the degree of a polynomial before cancellation, without expanding it."""
    if expr.is_Add or expr.is_Mul:
        return (max if expr.is_Add else sum)(degree_bound(part, *variables) for part in expr.args)
    if expr.is_Pow and expr.exp.is_Integer:
        return degree_bound(expr.base, *variables) * abs(int(expr.exp))
    return int(expr.has(*variables))


def has_root_of_sum(term: Expr) -> bool:
    """Whether a factor of a term is the square root of something with a sum in it."""
    return any(f.is_Pow and f.exp is S.Half and f.base.has(Add) for f in Mul.make_args(term))


def quotient(top: Expr, bottom: Expr) -> Expr:
    """Divide, and cancel a factor that SymPy does not see: (e - 1)/(1 - 1/e) is e."""
    above, below = (Add.make_args(sympy.expand_mul(part, deep=False)) for part in (top, bottom))
    if len(above) == len(below) == 2:
        for first, second in (below, below[::-1]):
            if _is_one(above[0] * second / (above[1] * first)):
                return above[0] / first
    return top / bottom


def _is_one(product: Expr) -> bool:
    """Whether the factors of a product cancel. SymPy has already joined its whole powers."""
    exponents = (factor.as_base_exp()[1] for factor in Mul.make_args(product))
    return (product if all(n.is_Integer for n in exponents) else sympy.powsimp(product)) == 1


def quadratic_root(a: Expr, b: Expr, c: Expr, side: Expr) -> Expr:
    """Write (-b + side*sqrt(b**2 - 4*a*c))/(2*a), for a > 0, as a textbook would."""
    numbers = a.is_number and b.is_number and c.is_number
    if numbers and a.is_Add and b == 0:
        return side * square_root(quotient(-c, a))
    sums = numbers and (a.is_Add or any(sympy.denom(part).has(Add) for part in (b, c)))
    if sums and (root := _cleared(a, b, c, side)) is not None:
        return root
    if numbers and a.is_Rational:
        centre = -b / (2 * a)
        return centre + side * square_root(sympy.expand_mul(centre**2 - c / a, deep=False))
    centre = tidy(-b / (2 * a))
    if not sympy.fraction(factored(centre))[1].free_symbols:
        return centre + side * _root(centre**2 - c / a)
    content, bottom = factored(2 * a).as_coeff_Mul()
    top, clear = sympy.fraction(bottom)
    if not clear.is_positive:
        top, clear = bottom, S.One
    scale = clear / abs(content)
    radical = _root(factored(b**2 - 4 * a * c) * scale**2)
    return (tidy(-b * scale) + side * radical) / tidy(top * sympy.sign(content))


def _cleared(a: Expr, b: Expr, c: Expr, side: Expr) -> Expr | None:
    """The same over one denominator, for numbers that would have sums in several."""
    u, masks = sympy.Dummy(), dict[Expr, Expr]()
    whole = sympy.numer(sympy.cancel(masked(a * u**2 + b * u + c, masks)))
    a, b, c = (unmasked(part, masks) for part in sympy.Poly(whole, u).primitive()[1].all_coeffs())
    with precision(TRIAL_BITS):
        lead = enclose(a)
    if lead.contains(0):
        return None
    a, b, c = (a, b / 2, c) if lead > 0 else (-a, -b / 2, -c)
    return (side * square_root(sympy.expand(b**2 - a * c, log=False, power_exp=False)) - b) / a


def _root(radicand: Expr) -> Expr:
    """Take a square root with the positive square factors outside."""
    outside = S.One
    for factor in Mul.make_args(factored(radicand)):
        base, exponent = factor.as_base_exp()
        if exponent.is_even and base.is_positive:
            outside *= base ** (exponent / 2)
    return outside * square_root(tidy(radicand / outside**2))
