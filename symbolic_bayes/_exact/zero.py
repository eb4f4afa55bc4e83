"""Exact tests for zero. Balls can separate a number from 0, but never show that it is 0."""

from itertools import combinations

import sympy
from sympy import Expr

from .constants import Constant, HeldRational, Root
from .forms import beta_in_gammas, exponential, has_heavy_logarithm, height, release, unheld
from .prints_as import unguarded
from .tidying import factored

GAMMAS = sympy.gamma, sympy.loggamma, sympy.factorial
ROOTS = Root, sympy.LambertW, sympy.CRootOf  # numbers that are known by their equations
MAX_FACTORIAL = 1000  # a larger one is too long to factor
MAX_EXPANDED, MAX_SIMPLIFIED = 2000, 150  # operations, in a formula that takes about a second
MAX_DEGREE = 200
MAX_ANGLES = 32  # times one arctangent is added


def plain(constant: Expr) -> Expr:
    """Return the same number with nothing held or guarded."""
    return release(unguarded(constant))


def is_zero(constant: Expr) -> bool:
    """Whether algebra shows a real constant to be 0. False means only that it does not."""
    sizes = {call: _gamma_argument(call) for call in constant.atoms(*GAMMAS)}
    if any(size.is_Rational and size > MAX_FACTORIAL for size in sizes.values()):
        constant = _with_gammas_named(constant, sizes)
    constant = plain(constant)
    if constant.is_Rational:
        return constant == 0
    if sympy.count_ops(constant) > MAX_EXPANDED:
        return False
    flat = _flatten(constant)
    if flat == 0 or any(rule(flat) for rule in _RULES):
        return True
    return not flat.has(Constant) and (_tangents_agree(flat) or simplifies_to_zero(flat))


def simplifies_to_zero(expr: Expr) -> bool:
    """Whether ``sympy.simplify`` makes 0 of an expression. It is not tried where it could hang."""
    return is_easy(expr) and sympy.simplify(expr) == 0


def is_easy(expr: Expr) -> bool:
    """Whether ``sympy.simplify`` is quick on an expression.

    It takes z**(p/q), exp(p/q) and gamma(p/q) for polynomials of degree p or q, and factors those.
    """
    degrees = [power.exp for power in expr.atoms(sympy.Pow, sympy.exp)]
    degrees += [z for call in expr.atoms(*GAMMAS, sympy.beta, sympy.binomial) for z in call.args]
    return (
        all(height(unheld(degree)) <= MAX_DEGREE for degree in degrees)
        and not has_heavy_logarithm(expr)
        and sympy.count_ops(expr) < MAX_SIMPLIFIED
    )


def _gamma_argument(call: Expr) -> Expr:
    return unheld(call.args[0]) + int(isinstance(call, sympy.factorial))


def _with_gammas_named(constant: Expr, sizes: dict[Expr, Expr]) -> Expr:
    """Write large gammas as multiples of a few symbols; their values are too long to factor."""
    names: dict[Expr, Expr] = {}
    values = {}
    for call in sorted((call for call in sizes if sizes[call].is_Rational), key=sizes.__getitem__):
        if (z := sizes[call]) > 100:
            base = next((base for base in names if (z - base).is_Integer and z - base < 100), z)
            value = names.setdefault(base, sympy.Dummy(positive=True)) * sympy.rf(base, z - base)
            values[call] = sympy.log(value) if isinstance(call, sympy.loggamma) else value
    return constant.xreplace(values)


def _flatten(constant: Expr) -> Expr:
    """Expand, with every logarithm taken apart into logarithms of primes."""
    split = constant.replace(sympy.log, _split_logarithm).replace(sympy.beta, beta_in_gammas)
    split = split.replace(sympy.gamma, lambda z: sympy.expand_func(sympy.gamma(z)))
    terms = sympy.Add.make_args(sympy.expand(split.as_numer_denom()[0], log=False))
    return sympy.Add(*map(_with_held_factors_released, terms))


def _with_held_factors_released(term: Expr) -> Expr:
    factors = sympy.Mul.make_args(term)
    return sympy.Mul(*(f.value if type(f) is HeldRational else f for f in factors))


def _split_logarithm(z: Expr) -> Expr:
    if z.is_Add and isinstance(rest := z - 1, sympy.exp) and rest.exp.is_positive:
        return rest.exp + sympy.log(1 + exponential(-rest.exp))
    z = factored(z) if z.is_number and z.has(sympy.Add) else z
    if z.is_Add and (content := z.primitive()[0]) != 1:  # SymPy multiplies a fraction into a sum
        return _split_logarithm(content) + _split_logarithm(z / content)
    if z.is_Rational and z > 0:
        primes = sympy.factorrat(z, limit=10**4, use_rho=False, use_pm1=False)
        return sympy.Add(*(count * sympy.log(int(prime)) for prime, count in primes.items()))
    if z.is_Mul and all(factor.is_positive for factor in z.args):
        return sympy.Add(*map(_split_logarithm, z.args))
    if z.is_Mul and z.is_number and z.is_positive:
        powers = [factor.as_base_exp() for factor in z.args]
        return sympy.Add(*(n * _log_of_size(base) for base, n in powers))
    base, exponent = z.as_base_exp()
    return exponent * _split_logarithm(base) if exponent != 1 and base.is_positive else sympy.log(z)


def _log_of_size(z: Expr) -> Expr:
    size = -z if z.is_negative else z
    return sympy.log(size) if size.is_Add or size.is_Mul else _split_logarithm(size)


def _linear_in(constant: Expr, part: Expr) -> Expr | None:
    """Return the value that ``part`` must have for ``constant`` to be 0, if it enters linearly."""
    unknown = sympy.Dummy()
    rest, term = constant.xreplace({part: unknown}).as_independent(unknown, as_Add=True)
    slope = sympy.expand(term / unknown)
    return None if slope.has(unknown) or slope == 0 else -rest / slope


def _solves_its_equation(constant: Expr) -> bool:
    """Whether a root in ``constant`` equals the rest of it, which solves the root's equation."""
    for part in constant.atoms(*ROOTS):
        value = _linear_in(constant, part)
        if value is not None and _is_the_root(part, value):
            return True
    return False


def _holds_its_polynomial(constant: Expr) -> bool:
    """Whether ``constant`` is a multiple of the polynomial that one of its roots solves."""
    unknown = sympy.Dummy()
    for root in constant.atoms(sympy.CRootOf):
        polynomial = constant.xreplace({root: unknown})
        is_polynomial = polynomial.free_symbols == {unknown} and polynomial.is_polynomial(unknown)
        if is_polynomial and sympy.rem(polynomial, root.poly.as_expr(unknown), unknown) == 0:
            return True
    return False


def _is_the_root(root: Expr, value: Expr) -> bool:
    if isinstance(root, Root):
        equation, variable, low, high = root.parts
        is_inside = low < value < high
        return is_inside and (_same_equation(root, value) or _solves(equation, variable, value))
    if isinstance(root, sympy.CRootOf):
        is_beside = abs((root - value).evalf(40)) < 1e-30  # and so is not another of the roots
        return is_beside and _solves(root.poly.as_expr(), root.poly.gen, value)
    if value.has(sympy.LambertW):
        return False
    is_on_branch = (value + 1).is_nonpositive if len(root.args) > 1 else (value + 1).is_nonnegative
    return bool(is_on_branch) and _flatten(value * exponential(value) - root.args[0]) == 0


def _solves(equation: Expr, variable: sympy.Symbol, value: Expr) -> bool:
    if value.has(Root, sympy.CRootOf):
        return False
    return is_zero(plain(equation).xreplace({variable: value}))


def _same_equation(root: Root, value: Expr) -> bool:
    """Whether ``value``, or its negative, is the root of a multiple of this one's equation."""
    side, other = value.as_coeff_Mul()
    if not isinstance(other, Root) or abs(side) != 1:
        return False
    ours, variable = root.parts[:2]
    theirs = other.parts[0].xreplace({other.parts[1]: side * variable})
    ours, theirs = (_flatten(plain(equation)) for equation in (ours, theirs))
    constant, shape = sympy.Add.make_args(ours)[-1].as_independent(variable, as_Add=False)
    terms = [term.as_independent(variable, as_Add=False) for term in sympy.Add.make_args(theirs)]
    ratios = [factor / constant for factor, rest in terms if rest == shape]
    return any(sympy.expand(ours * ratio - theirs) == 0 for ratio in ratios)


def _exponentials_agree(constant: Expr) -> bool:
    """Whether constant = a + b log(z), for a z that holds a root and is exp(-a/b)."""
    for part in constant.atoms(sympy.log):
        if part.has(*ROOTS):
            value = _linear_in(constant, part)
            if value is not None and not value.has(*ROOTS):
                return is_zero(part.args[0] - exponential(value))
    return False


def _squares_agree(constant: Expr) -> bool:
    """Whether constant = a + b sqrt(c) with a and b of opposite signs and a**2 = b**2 c."""
    for root in constant.atoms(sympy.Pow):
        if root.exp is sympy.S.Half and not root.base.is_Rational:
            value = _linear_in(constant, root)
            if value is not None and not value.has(root) and value.is_positive:
                return is_zero(value**2 - root.base)
    return False


def _angles_agree(constant: Expr) -> bool:
    """Whether a small whole combination of arctangents and pi is the argument of a real number."""
    real, imaginary = sympy.S.One, sympy.S.Zero
    for angle, count in constant.as_coefficients_dict().items():
        if angle is sympy.pi:
            tangent, count = sympy.S.One, 4 * count % 4  # pi/4 is atan(1); whole half turns go
        elif isinstance(angle, sympy.atan):
            tangent = angle.args[0]
        else:
            return False
        if not count.is_Integer or abs(count) > MAX_ANGLES:
            return False
        slope = sympy.sign(count) * tangent
        for _ in range(abs(count)):
            real, imaginary = real - slope * imaginary, imaginary + slope * real
    return constant.has(sympy.atan) and abs(constant.evalf(5, maxn=30)) < 1 and is_zero(imaginary)


def _tangents_agree(constant: Expr) -> bool:
    """Whether constant = a + b atan(u), for a u in sines and cosines that is tan(-a/b)."""
    for part in constant.atoms(sympy.atan):
        angle = _linear_in(constant, part) if part.has(sympy.sin, sympy.cos) else None
        if angle is not None and not angle.has(sympy.atan) and sympy.pi > 2 * abs(angle):
            rise, run = part.args[0].as_numer_denom()
            gap = rise * sympy.cos(angle) - run * sympy.sin(angle)
            return sympy.expand(gap.rewrite(sympy.exp)) == 0
    return False


def _roots_agree(constant: Expr) -> bool:
    """Whether ``constant`` is 0 once two spellings of one root are made one."""
    for first, second in combinations(constant.atoms(Root, sympy.LambertW), 2):
        if _are_one_root(first, second):
            return is_zero(constant.xreplace({second: first}))
    return False


def _are_one_root(first: Expr, second: Expr) -> bool:
    if isinstance(first, Root) or isinstance(second, Root):
        return type(first) is type(second) and bool(_is_the_root(first, second))
    ratio = first.args[0] / second.args[0]
    is_comparable = first.args[1:] == second.args[1:] and ratio.is_positive
    return bool(is_comparable) and _flatten(_split_logarithm(ratio)) == 0


_RULES = (
    _holds_its_polynomial,
    _solves_its_equation,
    _squares_agree,
    _exponentials_agree,
    _roots_agree,
    _angles_agree,
)
