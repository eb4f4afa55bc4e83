"""Every node that a result can hold is right under what a SymPy user does to it.

Each node is a function of x, with its truth written in mpmath. Where an operation may be beyond
SymPy, it may also raise or stay unevaluated; it may never give a wrong value.
"""

import contextlib
import math
import pickle
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import mpmath as mp
import numpy as np
import pytest
import scipy.special
import sympy
from sympy import Rational, oo
from sympy.printing.numpy import NumPyPrinter

from symbolic_bayes import (
    BetaI,
    BetaIInverse,
    GammaP,
    GammaPInverse,
    GammaQ,
    GammaQInverse,
    OwenT,
    Phi,
    PhiInverse,
    Root,
)
from symbolic_bayes._exact.cancellation_safe import CancellationSafe
from symbolic_bayes._exact.computed import NumericConstant
from symbolic_bayes._exact.constants import HeldRational, NumericIntegral
from symbolic_bayes._exact.containers import ByCase, Piecewise, Points, StableResult
from symbolic_bayes._exact.forms import Exp
from symbolic_bayes._exact.special import LambertW
from symbolic_bayes._exact.stand_ins import Ceiling, ConditionSide, Floor, Log, Power, RealAbs
from symbolic_bayes._numerics import arb, converge
from symbolic_bayes.distributions.kernel_density import KernelDensity

x = sympy.Symbol("x", positive=True)
t, u = sympy.symbols("t u")
SHAPE, POINT = Rational(5, 2), Rational(7, 10)
KERNELS = KernelDensity([0, 1], 1)
BEYOND_SYMPY = NotImplementedError, ValueError, sympy.PoleError


class Node(NamedTuple):
    expr: sympy.Expr
    truth: Callable
    at_infinity: object = None  # the limit, where the node is defined that far


def owen(h, low, high):
    return (
        mp.quad(lambda s: mp.exp(-h * h * (1 + s * s) / 2) / (1 + s * s), [low, high]) / 2 / mp.pi
    )


def lower_gamma(z):
    return mp.gammainc(2.5, 0, z, regularized=True)


def minus_log_two(bits):
    return converge(lambda: -arb(2).log(), bits)


def with_constant(constant, truth):
    """A negative constant shows whether a printer forgets its brackets."""
    return Node(constant**2 * x - constant, lambda z: truth() ** 2 * z - truth(), oo)


NODES = {
    "Phi": Node(Phi(-x / 2), lambda z: mp.ncdf(-z / 2), 0),
    "Phi, shifted": Node(Phi(3 * x**2 - 1), lambda z: mp.ncdf(3 * z * z - 1), 1),
    "PhiInverse": Node(PhiInverse((1 + x) / 4), lambda z: mp.sqrt(2) * mp.erfinv((z - 1) / 2)),
    "GammaP": Node(GammaP(SHAPE, 3 * x), lambda z: lower_gamma(3 * z), 1),
    "GammaQ": Node(GammaQ(SHAPE, x / 2 + 1), lambda z: 1 - lower_gamma(z / 2 + 1), 0),
    "BetaI": Node(BetaI(SHAPE, 3, x / 2), lambda z: mp.betainc(2.5, 3, 0, z / 2, regularized=True)),
    "OwenT": Node(OwenT(x / 2, 3), lambda z: owen(z / 2, 0, 3), 0),
    "OwenT, wedge": Node(OwenT(2 * x, x + 2, 5), lambda z: owen(2 * z, z + 2, 5)),
    "GammaPInverse": Node(
        GammaPInverse(SHAPE, (1 + x) / 4),
        lambda z: mp.findroot(lambda s: lower_gamma(s) - (1 + z) / 4, 2),
    ),
    "GammaQInverse": Node(
        GammaQInverse(SHAPE, (1 + x) / 4),
        lambda z: mp.findroot(lambda s: lower_gamma(s) - (3 - z) / 4, 2),
    ),
    "BetaIInverse": Node(
        BetaIInverse(SHAPE, 3, (1 + x) / 4),
        lambda z: mp.findroot(
            lambda s: mp.betainc(2.5, 3, 0, s, regularized=True) - (1 + z) / 4, 0.4
        ),
    ),
    "KernelSum": Node(
        KERNELS.density(2 * x), lambda z: (mp.npdf(2 * z) + mp.npdf(2 * z - 1)) / 2, 0
    ),
    "LambertW": Node(LambertW(2 * x), lambda z: mp.lambertw(2 * z), oo),
    "LambertW, shifted": Node(LambertW(x + 2), lambda z: mp.lambertw(z + 2), oo),
    "LambertW, lower": Node(
        LambertW(-1 / (x + 4), -1), lambda z: mp.lambertw(-1 / (z + 4), -1).real, -oo
    ),
    "Exp": Node(Exp(-x * sympy.log(x + 2)), lambda z: (z + 2) ** -z, 0),
    "Power": Node(
        Power(1 + 1 / (x + 1), 2 * x), lambda z: (1 + 1 / (z + 1)) ** (2 * z), sympy.E**2
    ),
    "Floor": Node(x * Floor(2 * x + SHAPE), lambda z: z * mp.floor(2 * z + 2.5), oo),
    "Ceiling": Node(x * Ceiling(3 * Log(x + 2)), lambda z: z * mp.ceil(3 * mp.log(z + 2)), oo),
    "RealAbs": Node(RealAbs(sympy.log(3 - x)), lambda z: abs(mp.log(3 - z))),
    "CancellationSafe": Node(
        1 - 2 * CancellationSafe(Phi(2 * x) - Phi(x / 3)),
        lambda z: 1 - 2 * (mp.ncdf(2 * z) - mp.ncdf(z / 3)),
        1,
    ),
    "Formula": Node(
        -(StableResult(-sympy.log(1 + x) / (x + 3)) ** 3),
        lambda z: (mp.log(1 + z) / (z + 3)) ** 3,
        0,
    ),
    "Piecewise": Node(
        Piecewise((Phi(-x), ConditionSide(sympy.log(x)) < 0), (1 / x + 2, True)),
        lambda z: mp.ncdf(-z) if z < 1 else 1 / z + 2,
        2,
    ),
    "Root": with_constant(
        Root(sympy.cos(t) + t, t, -1, 0), lambda: mp.findroot(lambda s: mp.cos(s) + s, -1)
    ),
    "HeldRational": with_constant(HeldRational(Rational(7, 3)), lambda: mp.mpf(7) / 3),
    "NumericConstant": with_constant(
        NumericConstant("C", "-log 2", minus_log_two), lambda: -mp.log(2)
    ),
    "NumericIntegral": with_constant(
        NumericIntegral(sympy.exp(-(t**3)), t, sympy.S.Zero, sympy.S.One),
        lambda: mp.quad(lambda s: mp.exp(-(s**3)), [0, 1]),
    ),
}


@pytest.fixture(params=NODES)
def node(request):
    with mp.workdps(40):
        yield NODES[request.param]


def printable(node):
    """A kernel estimate prints as its name, until ``doit`` writes it out."""
    return node.expr.doit() if node is NODES["KernelSum"] else node.expr


def true_value(node, point=POINT):
    return node.truth(mp.mpf(point.p) / point.q)


def close(value, digits=13):
    return pytest.approx(float(value), rel=10.0**-digits, abs=0)


def value_at(expr, point=POINT):
    return float(expr.subs(x, point).evalf(20))


def test_n(node):
    assert abs(node.expr.subs(x, POINT).evalf(30) / true_value(node) - 1) < 1e-28


@pytest.mark.parametrize(
    "put",
    [
        lambda expr: expr.subs(x, 0.7),
        lambda expr: expr.subs({x: 0.7}, simultaneous=True),
        lambda expr: expr.evalf(subs={x: 0.7}),
        lambda expr: expr.subs(x, t + u).subs(u, 0.5).subs(t, 0.2),
        lambda expr: expr.evalf(20).subs(x, 0.7),
    ],
    ids=["subs", "simultaneous", "evalf", "chained", "after N"],
)
def test_floats(node, put):
    assert float(put(node.expr)) == close(true_value(node))


@pytest.mark.slow
@pytest.mark.parametrize("order", [1, 2])
def test_diff(node, order):
    truth = mp.diff(node.truth, mp.mpf(7) / 10, order)
    assert value_at(node.expr.diff(x, order)) == pytest.approx(float(truth), rel=1e-12, abs=1e-20)


@pytest.mark.slow
@pytest.mark.parametrize("centre", [sympy.S.Zero, Rational(1, 2)])
def test_series(node, centre):
    """Four terms leave an error of the order of step**4."""
    point = centre + Rational(1, 10**6)
    terms = node.expr.series(x, centre, 4).removeO()
    assert abs(terms.subs(x, point).evalf(35) - true_value(node, point)) < 1e-21


@pytest.mark.slow
def test_series_at_infinity(node):
    if node.at_infinity is not None:
        with contextlib.suppress(*BEYOND_SYMPY):
            series, point = node.expr.series(x, oo, 4), Rational(2000)
            if not series.has(sympy.AccumBounds):
                found = series.removeO().subs(x, point).evalf(20)
                assert found == 0 or abs(found / true_value(node, point) - 1) < 0.02


def test_limit_at_zero(node):
    limit = sympy.limit(node.expr, x, 0)
    assert float(limit) == pytest.approx(float(node.truth(mp.mpf(10) ** -30)), abs=1e-14)


@pytest.mark.slow
def test_limit_at_infinity(node):
    if node.at_infinity is not None:
        with contextlib.suppress(*BEYOND_SYMPY):
            limit = sympy.limit(node.expr, x, oo)
            assert isinstance(limit, sympy.Limit) or limit == node.at_infinity


@pytest.mark.slow
@pytest.mark.parametrize(
    ("expr", "point", "limit"),
    [
        (sympy.log(Phi(-x / 2)) / x**2, oo, Rational(-1, 8)),
        (Phi(-x) * x * sympy.exp(x**2 / 2), oo, 1 / sympy.sqrt(2 * sympy.pi)),
        ((1 - Phi(x)) / Phi(-x), oo, 1),
        (Phi(-x - 1 / x) / Phi(-x), oo, 1 / sympy.E),
        (sympy.log(CancellationSafe(Phi(2 * x) - Phi(x))) / x**2, oo, Rational(-1, 2)),
        (sympy.log(GammaQ(SHAPE, 3 * x)) / x, oo, -3),
        (GammaP(2, 3 * x) / x**2, 0, Rational(9, 2)),
        (BetaI(2, 3, x) / x**2, 0, 6),
        ((Phi(x / 2) - Rational(1, 2)) / x, 0, 1 / sympy.sqrt(8 * sympy.pi)),
        (LambertW(3 * x) / x, 0, 3),
        ((Phi(-x - sympy.exp(-x)) / Phi(-x) - 1) * sympy.exp(x) / x, oo, -1),
    ],
)
def test_rates(expr, point, limit):
    assert sympy.simplify(sympy.limit(expr, x, point) - limit) == 0


def test_a_limit_in_both_arguments_is_not_guessed():
    with contextlib.suppress(*BEYOND_SYMPY):
        limit = sympy.limit(GammaP(x, x), x, oo)
        assert isinstance(limit, sympy.Limit) or limit == Rational(1, 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        sympy.expand,
        sympy.factor,
        lambda expr: expr.doit(),
        lambda expr: expr.rewrite(sympy.erfc),
        lambda expr: expr.rewrite(sympy.erf),
        lambda expr: expr.rewrite(sympy.exp),
        lambda expr: expr.rewrite(sympy.Piecewise),
        lambda expr: pickle.loads(pickle.dumps(expr)),
        pytest.param(sympy.simplify, marks=pytest.mark.slow),
    ],
    ids=["expand", "factor", "doit", "erfc", "erf", "exp", "Piecewise", "pickle", "simplify"],
)
def test_same_value_in_another_form(node, change):
    assert value_at(change(node.expr)) == close(true_value(node))


@pytest.mark.parametrize(
    "number",
    [
        Phi(1 - 10 * sympy.sqrt(10)),
        GammaP(150, 2),
        PhiInverse(Rational(1, 10**30)),
        LambertW(Rational(1, 10**40) - 1 / sympy.E, -1) + 1,
        CancellationSafe(Phi(31) - Phi(30)),
        OwenT(30, 2),
    ],
    ids=lambda number: type(number).__name__,
)
def test_doit_keeps_the_digits_of_a_number(number):
    assert float(number.doit().evalf(15) / number.evalf(15)) == close(1)


def test_pickled_copy_is_equal(node):
    assert pickle.loads(pickle.dumps(node.expr)) == node.expr


@pytest.mark.slow
def test_integral(node):
    low, high = Rational(3, 10), Rational(2, 5)
    found = sympy.Integral(node.expr, (x, low, high)).evalf(8)
    assert float(found) == close(
        mp.quad(node.truth, [0.3, 0.4], method="gauss-legendre", maxdegree=2), 7
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Phi", "CancellationSafe", "Root", "NumericConstant"])
def test_integrate(name):
    found = sympy.integrate(NODES[name].expr, (x, 0, 1))
    assert float(found) == close(mp.quad(NODES[name].truth, [0, 1]))


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    ["Phi", "Phi, shifted", "PhiInverse", "GammaP", "BetaI", "LambertW", "Piecewise", "Root"],
)
def test_solve(name):
    node = NODES[name]
    level = Rational(str(round(float(true_value(node)), 3)))
    with contextlib.suppress(*BEYOND_SYMPY):
        reached = [float(node.truth(float(root))) for root in sympy.solve(node.expr - level, x)]
        assert reached == [close(level, 10)]


def test_solve_in_a_far_tail():
    (root,) = sympy.solve(Phi(-x) - Rational(1, 10**40), x)
    assert float(mp.ncdf(-float(root))) == close(1e-40, 11)


@pytest.mark.slow
@pytest.mark.parametrize("module", ["math", "numpy", "scipy", "mpmath"])
@pytest.mark.parametrize("options", [{}, {"cse": True}, {"dummify": True}], ids=str)
def test_lambdify(node, module, options):
    found = sympy.lambdify(x, node.expr, module, **options)(0.7)
    assert float(found) == close(true_value(node))


def test_lambdify_on_arrays(node):
    found = sympy.lambdify(x, node.expr)(np.array([[0.7, 1.3]]))
    assert found.tolist() == [[close(true_value(node, Rational(k, 10))) for k in (7, 13)]]


def test_lambdify_at_mpmaths_precision(node):
    found = sympy.lambdify(x, node.expr, "mpmath")(mp.mpf(7) / 10)
    assert abs(found / true_value(node) - 1) < 1e-35


def test_printed_python(node):
    names = {"math": math, "numpy": np, "scipy": scipy, "x": 0.7}
    assert float(eval(sympy.pycode(printable(node)), names)) == close(true_value(node), 10)


def test_printed_c(node):
    """C without conditions reads as Python."""
    with contextlib.suppress(*BEYOND_SYMPY):
        code = sympy.ccode(node.expr)
        if "?" not in code:
            names = vars(math) | {"x": 0.7, "M_SQRT2": math.sqrt(2), "M_PI": math.pi}
            assert eval(code, names) == close(true_value(node))


def test_text_reads_back(node):
    names = {
        kind.__name__: kind
        for kind in (
            Phi,
            PhiInverse,
            GammaP,
            GammaQ,
            BetaI,
            OwenT,
            BetaIInverse,
            GammaPInverse,
            GammaQInverse,
        )
    }
    names |= {"x": x, "Root": sympy.Id, "C": sympy.Id}  # these show eight digits
    assert value_at(sympy.parse_expr(str(printable(node)), names)) == close(true_value(node), 6)


@pytest.mark.parametrize("printer", [sympy.latex, partial(sympy.pretty, use_unicode=False)])
@pytest.mark.parametrize(
    "around", [lambda z: 2 * t * z, lambda z: t - z, lambda z: z**2, lambda z: 1 / z]
)
@pytest.mark.parametrize("wrapper", [CancellationSafe, StableResult])
def test_a_wrapped_sum_keeps_its_brackets(printer, around, wrapper):
    inner = sympy.exp(x) + u
    text = printer(around(wrapper(inner)))
    assert "(" in text or "/" in text or "frac" in text or "---" in text


class TestTuples:
    POINTS = Points(sympy.log(t), Phi(t))
    CASES = ByCase((POINTS, t > 1), (Points(), t <= 1))

    @pytest.mark.parametrize("points", [POINTS, CASES], ids=["Points", "ByCase"])
    @pytest.mark.parametrize(
        "evaluate",
        [
            lambda points: points.subs(t, 1.5),
            lambda points: points.evalf(subs={t: 1.5}),
            lambda points: pickle.loads(pickle.dumps(points)).subs(t, 1.5),
            lambda points: sympy.lambdify(t, points)(1.5),
        ],
        ids=["subs", "evalf", "pickle", "lambdify"],
    )
    def test_values(self, points, evaluate):
        assert list(map(float, evaluate(points))) == [close(math.log(1.5)), close(mp.ncdf(1.5))]

    def test_the_other_case(self):
        assert sympy.lambdify(t, self.CASES)(1.0) == ()


def test_printed_numpy_mixes_arrays_and_scalars_in_a_condition():
    code = NumPyPrinter().doprint(Piecewise((t, (t > 0) & (u > 0)), (0, True)))
    assert eval(code, {"numpy": np, "t": np.array([-1, 2]), "u": 1}).tolist() == [0, 2]
