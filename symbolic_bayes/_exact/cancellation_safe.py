"""A wrapper that keeps the digits of an expression that cancels, however it is evaluated."""

from collections.abc import Callable, Mapping

import sympy
from mpmath.libmp import prec_to_dps
from sympy import Add, Basic, Expr, Function, S, Symbol

from .._numerics import arb, enclose, precision
from .._numerics.enclosure import can_enclose, one_less_exp_argument
from .._numerics.series import Ball
from .constants import Certified
from .forms import VAST_POWER, has_heavy_logarithm, substitute, without_floats
from .internals import binary_form, subs_within, xreplace_within
from .prints_as import StandIn
from .special import Tail

TRIAL_BITS, KEPT_BITS = 96, 72  # a number that loses fewer than 24 bits is safe with SymPy's N
ZERO_BITS = 1000  # algebra is tried on a number that so many bits cannot tell from 0
_BINDS_OR_CHOOSES = sympy.Integral, sympy.Sum, sympy.Derivative, sympy.Subs, sympy.Piecewise


def in_decimals(given: object) -> object:
    """Take each float in the arguments of ``subs`` for its shortest decimal."""
    if isinstance(given, Mapping):
        return {old: in_decimals(new) for old, new in given.items()}
    if isinstance(given, list | tuple):
        return tuple(map(in_decimals, given))
    return without_floats(S(given)) if isinstance(given, Basic | float) else given


class ReadsDecimals:
    """Does so in ``xreplace`` and simultaneous ``subs``, so that what cancels does so exactly."""

    __slots__ = ()

    def _xreplace(self: Basic, rule: Mapping[Basic, Basic]) -> tuple[Basic, bool]:
        if self not in rule and isinstance(rule, dict):
            rule = {old: in_decimals(new) for old, new in rule.items()}
        return xreplace_within(self, rule)


def put(expr: Basic, old: Basic, new: Basic) -> Basic:
    """Make one substitution in an argument, without working out vast numbers."""
    if isinstance(old, Symbol) and isinstance(expr, Expr) and not expr.has(*_BINDS_OR_CHOOSES):
        return substitute(expr, {old: new})
    return subs_within(expr, old, new)


class CancellationSafe(StandIn, ReadsDecimals, Certified, Function):
    """An expression that may cancel, such as Phi(b) - Phi(a). It prints as itself.

    It keeps its digits under ``N``, under ``subs`` of floats, and under ``lambdify``, and it keeps
    ``simplify`` from hanging. Around a number that needs none of this, it vanishes.
    """

    _may_lose_digits = True

    @classmethod
    def eval(cls, inner: Expr) -> Expr | None:
        if inner.is_Atom or isinstance(inner, Certified):
            return inner
        if not inner.is_number:
            return None if inner.is_Add and inner.has(Function) else inner
        if not can_enclose(inner):
            return inner
        with precision(TRIAL_BITS):
            ball = enclose(inner)
            has_lost_term = inner.is_Add and any(enclose(term).contains(0) for term in inner.args)
            has_lost_term = has_lost_term or any(map(_cancels_a_one, inner.atoms(Add, sympy.log)))
        if ball.is_finite() and ball.contains(0) and not inner.has(Tail) and _vanishes(inner):
            return S.Zero
        is_safe = ball.rel_accuracy_bits() > KEPT_BITS and not has_lost_term
        return inner if is_safe and not has_heavy_logarithm(inner, VAST_POWER) else None

    def plain(self) -> Expr:
        return self.args[0]

    def has(self, *patterns: object) -> bool:
        """Claim a ``Mod`` in a sum, or SymPy's LaTeX would print a - (b + c) as a - b + c."""
        if len(patterns) == 1 and patterns[0] is sympy.Mod and self.args[0].is_Add:
            return True
        return Basic.has(self, *patterns)

    def _own_ball(self) -> arb:
        """Write each term near 1 as 1 less a small number, so that the ones cancel exactly."""
        level, rest = S.Zero, arb(0)
        for weight, part in (term.as_coeff_Mul() for term in Add.make_args(self.args[0])):
            ball = enclose(part)
            if (part is S.One or isinstance(part, Tail | sympy.exp)) and 0.5 < ball < 2:
                level += weight
                ball = -enclose(part.complement() if isinstance(part, Tail) else 1 - part)
            rest += enclose(weight) * ball
        return rest + enclose(level)

    @staticmethod
    def _ball(inner: Ball) -> Ball:
        return inner

    def _eval_subs(self, old: Basic, new: Basic) -> Expr:
        """Work exactly. If the last symbol got a float, round the result to that precision."""
        inner = put(self.args[0], old, in_decimals(new))
        if inner is self.args[0]:
            return self
        result = self.func(inner)
        if isinstance(new, sympy.Float) and result.is_number:
            return result.evalf(prec_to_dps(binary_form(new)[1]))
        return result

    def _eval_is_real(self) -> bool | None:
        return self.args[0].is_real

    def _eval_derivative(self, symbol: Symbol) -> Expr:
        return self.func(self.args[0].diff(symbol))

    def _eval_simplify(self, **options: object) -> Expr:
        inner = self.args[0]
        return self if has_heavy_logarithm(inner, VAST_POWER) else sympy.simplify(inner, **options)

    def inverse(self, argindex: int = 1) -> Callable[[Expr], Expr]:
        return lambda value: value

    def doit(self, **hints: object) -> Expr:
        inner = self.args[0].doit(**hints)
        return CancellationSafe(inner) if self.is_number and inner.has(Tail, sympy.erfc) else inner

    def _eval_expand_basic(self, **hints: object) -> Expr:
        return self.args[0]


def _cancels_a_one(part: Expr) -> bool:
    """Whether this is 1 - exp(z) or log(1 + z) for a tiny z. Balls keep its digits; N does not."""
    if part.is_Add:
        has_form = one_less_exp_argument(part) is not None
    else:
        has_form = S.One in Add.make_args(part.args[0])
    return has_form and abs(enclose(part)) < 2.0 ** (KEPT_BITS - TRIAL_BITS)


def _vanishes(constant: Expr) -> bool:
    from .zero import is_zero  # few problems need it

    with precision(ZERO_BITS):
        return enclose(constant).contains(0) and is_zero(constant)
