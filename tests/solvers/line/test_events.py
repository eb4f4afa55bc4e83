"""Exact probabilities of sets and conditions on the line, against SciPy."""

import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import Eq, FiniteSet, Interval, Ne, Range, Rational, S, oo

import symbolic_bayes as sb
from symbolic_bayes._exact.cases.merging import as_piecewise
from symbolic_bayes._exact.quantities import BASE_BITS, to_expr
from symbolic_bayes._numerics import precision
from symbolic_bayes._solvers.cases import split_spec
from symbolic_bayes._solvers.line.events import probability_of

x, c = sympy.symbols("x c", real=True)


def probability(event, distribution):
    with precision(BASE_BITS):
        return to_expr(probability_of(event, distribution, x))


@pytest.mark.parametrize(
    ("event", "intervals"),
    [
        (x > 3, [(3, np.inf)]),
        (abs(x - 2) > 1, [(0, 1), (3, np.inf)]),
        (sympy.log(x) < 1, [(0, np.e)]),
        (sympy.exp(-x) > x, [(0, 0.5671432904097838)]),
        ((x**2 > 2) & ~(x > 5), [(2**0.5, 5)]),
        (Interval(-1, 1) | Interval.open(4, oo), [(0, 1), (4, np.inf)]),
        (S.Reals - Interval(1, 2), [(0, 1), (2, np.inf)]),
        (Eq(x, 1), []),
        (S.Integers, []),
        (S.true, [(0, np.inf)]),
    ],
    ids=str,
)
def test_continuous_events(event, intervals):
    law = stats.gamma(2.5)
    expected = sum(law.cdf(high) - law.cdf(low) for low, high in intervals)
    assert float(probability(event, sb.Gamma(2.5, 1))) == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize(
    "event",
    [
        *(x > 3, x >= 3, x < 0, x <= 0, x > S(5) / 2, x <= 9, x < 9, Eq(x, 4), Ne(x, 4), Eq(x, 0)),
        *((x - 3) ** 2 > 0, abs(x - 4) >= 2, 2**x > x**2, (5 * x > 11) & (5 * x < 13)),
        *(Range(2, 5), Range(0, 9, 2), FiniteSet(1, Rational(3, 2), 7), Interval.Lopen(2, 6)),
    ],
    ids=str,
)
def test_discrete_events(event):
    holds = event.contains if isinstance(event, sympy.Set) else lambda k: event.subs(x, k)
    expected = sum(stats.binom.pmf(k, 9, 0.4) for k in range(10) if holds(k))
    found = probability(event, sb.Binomial(9, 0.4))
    assert float(found) == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize("value", [-1, 0, 2, 2.5])
@pytest.mark.parametrize(
    ("distribution", "law"), [(sb.Exponential(1), stats.expon()), (sb.Poisson(3), stats.poisson(3))]
)
def test_a_symbolic_cut_off(distribution, law, value):
    def job(spec, scope):
        event = x > scope.values[c]
        return scope.restored(to_expr(probability_of(event, spec.classes[0], x)))

    formula = as_piecewise(split_spec(sb.Problem([distribution] * 2).spec, job, c))
    assert float(formula.subs(c, value)) == pytest.approx(law.sf(value))


def test_a_count_at_which_two_curves_touch_is_not_above():
    confusion = sb.Problem([sb.Poisson(1), sb.Poisson(3)]).evaluate("exp(x - 1) > x").confusion
    assert float(confusion[0, 0]) == pytest.approx(stats.poisson(1).pmf(1), rel=1e-14)
