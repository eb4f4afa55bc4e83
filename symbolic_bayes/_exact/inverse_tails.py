"""The inverses of the incomplete gamma and beta functions: the thresholds of many tests."""

from typing import ClassVar

from sympy import Dummy, Expr, S
from sympy.core.function import ArgumentIndexError

from .._numerics import NAN, arb, current_bits
from .._numerics.roots import find_root, widen
from .._numerics.series import value_of
from .._numerics.status import Status
from .code import PrintsAsCode
from .forms import power
from .special import BetaI, GammaP, GammaQ, Special, Tail, is_undefined

MAX_STRIDES = 40  # in the log of the argument, which then has an exponent of twelve digits


class TailInverse(Special):
    """The last argument at which a tail function, with given shapes, has a given value."""

    _tail: ClassVar[type[Tail]]
    _ends: ClassVar[tuple[Expr, Expr]]  # the values at probabilities 0 and 1

    @staticmethod
    def _from_line(u: arb) -> arb:
        """Map the whole line onto the range of the argument."""
        return u.exp()

    @classmethod
    def eval(cls, *arguments: Expr) -> Expr | None:
        *shapes, p = arguments
        if is_undefined(*arguments) or (p.is_Number and not 0 <= p <= 1):
            return S.NaN
        if any(shape.is_nonpositive for shape in shapes):
            return S.NaN
        if type(p) is cls._tail and list(p.args[:-1]) == shapes:
            return p.args[-1]
        return cls._ends[int(p)] if p in (S.Zero, S.One) else None

    @classmethod
    def _ball(cls, *arguments: arb) -> arb:
        *shapes, p = arguments
        if not (0 < p < 1 and all(shape > 0 for shape in shapes)):
            return NAN
        side = 1 if cls._ends[0] == 0 else -1

        def excess(u: arb) -> arb:
            tail = value_of(cls._tail._ball(*shapes, cls._from_line(u)))
            return side * (tail.log() - p.log())

        start = (shapes[0] / (shapes[1] if len(shapes) > 1 else 1)).log().mid()
        low = widen(lambda u: excess(u) < 0, start, arb(-0.75), max_strides=MAX_STRIDES)
        high = widen(lambda u: excess(u) > 0, start, arb(0.75), max_strides=MAX_STRIDES)
        if low is None or high is None:
            return NAN
        bits = 3 * current_bits() // 4  # the rest may be lost in the arguments
        u = find_root(excess, low[1].mid(), high[1].mid(), rising=True, bits=bits, floor=1)
        return cls._from_line(u)

    @property
    def status(self) -> Status:
        """Whether the digits are proved: as those of the tail are, which goes by its shapes."""
        return self._tail(*self.args, evaluate=False).status

    def _eval_is_extended_nonnegative(self) -> bool | None:
        return self._eval_is_real()

    def _standard_keeps_digits(self) -> bool:
        return False  # SymPy has no such function

    def _eval_rewrite(self, rule: object, args: list[Expr], **hints: object) -> Expr:
        return self.func(*args)

    def _is_regular_at(self, *centre: Expr) -> bool:
        if centre[-1] in (S.Zero, S.One) or any(shape == 0 for shape in centre[:-1]):
            raise NotImplementedError(f"no expansion of {self} at an end of its range is known")
        return True

    def fdiff(self, argindex: int = 1) -> Expr:
        if argindex != len(self.args):
            raise ArgumentIndexError(self, argindex)
        z = Dummy(positive=True)
        return 1 / self._tail(*self.args[:-1], z).diff(z).xreplace({z: self})

    _code = PrintsAsCode._code


class GammaPInverse(TailInverse):
    """The z at which ``GammaP(a, z)`` is p: a quantile of the gamma law of scale 1.

    Parameters
    ----------
    a : Expr
        The shape, which is positive.
    p : Expr
        A probability.

    Examples
    --------
    >>> import sympy, symbolic_bayes as sb
    >>> sympy.N(sb.GammaPInverse(2, sympy.S.Half), 10)
    1.678346990
    """

    nargs = 2
    _scipy_name, _template = "gammaincinv", r"P^{{-1}}\left({}, {}\right)"
    _tail, _ends = GammaP, (S.Zero, S.Infinity)


class GammaQInverse(TailInverse):
    """The z at which ``GammaQ(a, z)`` is p. Twice this is a chi-square's critical value.

    Parameters
    ----------
    a : Expr
        The shape, which is positive: half the degrees of freedom.
    p : Expr
        The probability of the upper tail.

    Examples
    --------
    >>> import sympy, symbolic_bayes as sb
    >>> sympy.N(2 * sb.GammaQInverse(5, sympy.Rational(1, 20)), 10)
    18.30703805
    """

    nargs = 2
    _scipy_name, _template = "gammainccinv", r"Q^{{-1}}\left({}, {}\right)"
    _tail, _ends = GammaQ, (S.Infinity, S.Zero)


class BetaIInverse(TailInverse):
    """The z at which ``BetaI(a, b, z)`` is p: a quantile of the beta law.

    Parameters
    ----------
    a, b : Expr
        The shapes, which are positive.
    p : Expr
        A probability.

    Examples
    --------
    >>> import sympy, symbolic_bayes as sb
    >>> sympy.N(sb.BetaIInverse(2, 3, sympy.S.Half), 10)
    0.3857275681
    """

    nargs = 3
    _scipy_name, _template = "betaincinv", r"I^{{-1}}\left({}, {}, {}\right)"
    _tail, _ends = BetaI, (S.Zero, S.One)

    @staticmethod
    def _from_line(u: arb) -> arb:
        return 1 / (1 + (-u).exp())

    @classmethod
    def eval(cls, *arguments: Expr) -> Expr | None:
        a, b, p = arguments
        if (special := super().eval(*arguments)) is not None:
            return special
        if b == 1:
            return power(p, 1 / a)
        if a == 1:
            return 1 - power(1 - p, 1 / b)
        return S.Half if a == b and p == S.Half else None


INVERSE_OF = {inverse._tail: inverse for inverse in (GammaPInverse, GammaQInverse, BetaIInverse)}
