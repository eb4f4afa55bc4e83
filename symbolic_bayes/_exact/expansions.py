"""Series and limits of our special functions. SymPy's defaults are wrong for a scaled argument."""

import itertools
from collections.abc import Iterator
from functools import lru_cache

import sympy
from sympy import Add, Dummy, Expr, Function, Order, PoleError, S, Symbol

MAX_LEADING_ORDER = 16  # a function that vanishes faster than this gets no leading term
_INFINITIES = S.Infinity, S.NegativeInfinity, S.ComplexInfinity

_limit = lru_cache(maxsize=1024)(sympy.limit)  # Gruntz's algorithm asks for each many times


class Expandable:
    """Gives a function its series and limits. It may override the first two methods."""

    __slots__ = ()

    def _is_regular_at(self, *centre: Expr) -> bool:
        """Whether the function has a Taylor series at these finite arguments."""
        return True

    def _asymptotic(self, *centre: Expr) -> Expr | None:
        """Return an equal expression that shows the growth, where an argument is infinite."""
        return None

    def _eval_rewrite_as_tractable(
        self: Expr, *args: Expr, limitvar: Symbol | None = None, **hints: object
    ) -> Expr:
        """Return a form in which Gruntz's algorithm sees how the call grows."""
        call = self.func(*args)
        if limitvar is None or not call.has(limitvar) or not isinstance(call, Expandable):
            return call
        form = _far_form(call, limitvar, _centre(call, limitvar, S.Infinity))
        return call if form is None else form.rewrite("tractable", limitvar=limitvar)

    def _eval_nseries(self: Expr, x: Symbol, n: int, logx: Expr | None, cdir: int = 0) -> Expr:
        if cdir == -1:
            return self.subs(x, -x).nseries(x, n=n).subs(x, -x)
        if not self.has(x):
            return self
        if (flat := _between_steps(self, x)) != self:
            return flat.nseries(x, n=n, logx=logx)
        centre = _centre(self, x, S.Zero)
        if (form := _far_form(self, x, centre)) is not None:
            return form.nseries(x, n=n, logx=logx)
        if self.func(*centre).has(*_INFINITIES, S.NaN):
            raise NotImplementedError(f"{self} has no series at {x} = 0")
        moving = [k for k, part in enumerate(self.args) if part.has(x)]
        if len(moving) == 1 and self._is_regular_at(*centre):
            return _by_taylor(self, moving[0], x, n, logx)
        return self.func(*centre) + _by_integration(self, x, n, logx)

    def _eval_as_leading_term(self: Expr, x: Symbol, logx: Expr | None, cdir: int) -> Expr:
        if cdir == -1:
            return self.subs(x, -x).as_leading_term(x).subs(x, -x)
        centre = _centre(self, x, S.Zero)
        if _far_form(self, x, centre) is not None:
            raise PoleError(f"{self} is not a power of {x}")  # limit then takes the tractable form
        value = self.func(*centre)
        if value.is_finite is not False and value is not S.NaN and not value.is_zero:
            return value
        for order in range(2, MAX_LEADING_ORDER + 1, 2):
            if (terms := self._eval_nseries(x, order, logx).removeO()) != 0:
                return terms.as_leading_term(x, logx=logx)
        raise PoleError(f"{self} has no leading term in {x}")


def _between_steps(expr: Expr, x: Symbol) -> Expr:
    """Put in the value that each floor or ceiling keeps on both sides of x = 0, if it has one."""
    values = {}
    for step in expr.atoms(sympy.floor, sympy.ceiling):
        inside = step.args[0].subs(x, 0)
        is_known = step.has(x) and inside.is_number and inside.is_finite
        if is_known and step.func(inside) != -step.func(-inside):  # or it is at a jump
            values[step] = step.func(inside)
    return expr.xreplace(values)


def _centre(call: Expr, x: Symbol, point: Expr) -> list[Expr]:
    """Return the limits of the arguments, as x comes to 0 from above or to infinity."""
    centre = [_limit(part, x, point) for part in call.args]
    if any(end.has(sympy.Limit, sympy.AccumBounds, S.NaN) for end in centre):
        raise NotImplementedError(f"the arguments of {call} have no known limit")
    return centre


def _far_form(call: Expr, x: Symbol, centre: list[Expr]) -> Expr | None:
    """Return the form for large arguments, or None if they all stay finite."""
    moving = [end for part, end in zip(call.args, centre) if part.has(x)]
    if not any(end.has(*_INFINITIES) for end in moving):
        return None
    form = call._asymptotic(*centre)
    if form is None:
        raise NotImplementedError(f"no asymptotic expansion of {call} is known")
    return form


def _by_taylor(call: Expr, position: int, x: Symbol, n: int, logx: Expr | None) -> Expr:
    """Put the series of the one moving argument into the function's Taylor series."""
    t = Dummy(real=True)

    def coefficients(start: Expr) -> Iterator[Expr]:
        derivative = call.func(*call.args[:position], t, *call.args[position + 1 :])
        for k in itertools.count():
            if (value := derivative.subs(t, start)).has(S.NaN, S.ComplexInfinity):
                raise NotImplementedError(f"{call} has no series at {x} = 0")
            yield value / sympy.factorial(k)
            derivative = _closed(derivative.diff(t))

    inner = call.args[position].nseries(x, n=max(n, 1), logx=logx)
    start = sympy.expand_mul(inner.removeO()).as_independent(x, as_Add=True)[0]
    return _power_series(coefficients(start), sympy.expand_mul(inner) - start, x, n)


def _terms_needed(step: Expr, x: Symbol, n: int) -> int:
    """Return how many powers of a small step are larger than x**n."""
    if step == 0:
        return 1
    order = step.leadterm(x)[1]
    if not (order.is_number and order.is_positive):
        raise NotImplementedError(f"the order of {step} in {x} is not known")
    return max(1, int(sympy.ceiling(n / order)))


def _power_series(coefficients: Iterator[Expr], small: Expr, x: Symbol, n: int) -> Expr:
    """Return the sum of the kth coefficient times small**k, where ``small`` is a series in x."""
    step, remainder = sympy.expand_mul(small.removeO()), Order(x**n, x)
    total, power = S.Zero, S.One
    for coefficient in itertools.islice(coefficients, _terms_needed(step, x, n)):
        total += Add(*(coefficient * term for term in Add.make_args(power)))
        power = (sympy.expand_mul(power * step) + remainder).removeO()
    return total + remainder + (small.getO() or 0)


def _by_integration(call: Expr, x: Symbol, n: int, logx: Expr | None) -> Expr:
    """Return the series of a function less its value at 0, from the series of its derivative."""
    t = Dummy(positive=True)
    slope = _closed(call.subs(x, t).diff(t))
    if any(part.exp.free_symbols for part in slope.atoms(sympy.Pow) if part.base.has(t)):
        raise NotImplementedError(f"the order of {call} in {x} depends on other symbols")
    terms = sympy.expand(slope.series(t, 0, max(int(sympy.ceiling(n)), 1)).removeO())
    total = sympy.expand(sympy.integrate(terms, t))
    return total.subs(sympy.log(t), logx or sympy.log(x)).subs(t, x) + Order(x**n, x)


def _closed(derivative: Expr) -> Expr:
    if derivative.has(sympy.Integral, sympy.Derivative):
        raise NotImplementedError("a series in a shape parameter has no closed form")
    return derivative


class ScaledGammaTail(Function):
    """Gamma(a, z) * exp(z) / z**(a - 1), which tends to 1. It serves only while z is large."""

    is_positive = True

    def _eval_nseries(self, x: Symbol, n: int, logx: Expr | None, cdir: int = 0) -> Expr:
        """DLMF 8.11.2."""
        a, z = self.args
        if not z.has(x):
            return self
        if z.leadterm(x, logx=logx)[1] == 0:  # z is large, but in a slower variable than x
            return _by_taylor(self, 1, x, n, logx)
        coefficients = (sympy.ff(a - 1, k) for k in itertools.count())
        return _power_series(coefficients, (1 / z).nseries(x, n=max(n, 1), logx=logx), x, n)

    def _eval_as_leading_term(self, x: Symbol, logx: Expr | None, cdir: int) -> Expr:
        a, z = self.args
        coefficient, order = z.leadterm(x, logx=logx)
        return ScaledGammaTail(a, coefficient) if order == 0 else S.One

    def fdiff(self, argindex: int = 2) -> Expr:
        a, z = self.args
        return self * (1 - (a - 1) / z) - 1


def far_upper_gamma(a: Expr, z: Expr) -> Expr:
    """Return Q(a, z) for a large z, with its decay in plain sight."""
    return z ** (a - 1) * sympy.exp(-z) * ScaledGammaTail(a, z) / sympy.gamma(a)


class LargeShapeFactor(Function):
    """The sum over k of (-1)**k * b_k(r)/(a**k * (r - 1)**(2*k)), for a large a (DLMF 8.11.6)."""

    is_positive = True

    def _eval_nseries(self, x: Symbol, n: int, logx: Expr | None, cdir: int = 0) -> Expr:
        a = self.args[0]
        if not a.has(x):
            return self
        if (leading := self._eval_as_leading_term(x, logx, cdir)) != 1:
            return leading  # a is large, but in a slower variable than x
        small = (1 / a).nseries(x, n=max(n, 1), logx=logx)
        return _power_series(self._coefficients(), small, x, n)

    def _coefficients(self) -> Iterator[Expr]:
        r, polynomial = Dummy(), S.One
        for k in itertools.count():
            yield (polynomial * (-1 / (r - 1) ** 2) ** k).subs(r, self.args[1])
            polynomial = r * (1 - r) * polynomial.diff(r) + (2 * k + 1) * r * polynomial

    def _eval_as_leading_term(self, x: Symbol, logx: Expr | None, cdir: int) -> Expr:
        a, ratio = self.args
        coefficient, order = a.leadterm(x, logx=logx)
        return self.func(coefficient, ratio) if order == 0 else S.One


def far_gamma(a: Expr, z: Expr, shape_limit: Expr, is_upper: bool) -> Expr | None:
    """Return P or Q for a large z, with a shape that is fixed or, as in n observations, z/ratio."""
    if shape_limit not in (a, S.Infinity):
        return None
    if shape_limit == a:
        return far_upper_gamma(a, z) if is_upper else 1 - far_upper_gamma(a, z)
    ratio = sympy.cancel(z / a)
    is_beyond = bool((ratio - 1).is_positive)
    if ratio.free_symbols & a.free_symbols or not (is_beyond or (ratio - 1).is_negative):
        return None
    decay = sympy.exp(a * (sympy.log(a) + sympy.log(ratio) - ratio) - sympy.loggamma(a))
    smaller = decay * LargeShapeFactor(a, ratio) / (a * (ratio - 1)) * (1 if is_beyond else -1)
    return smaller if is_upper == is_beyond else 1 - smaller
