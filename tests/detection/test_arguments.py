"""What the detection calls take from a problem, and what they refuse."""

import pytest
import sympy
from sympy import Rational, exp, sqrt

import symbolic_bayes as sb
from symbolic_bayes import detection
from tests.oracles.digits import assert_digits


def test_closed_forms_in_symbols():
    gap, sd = sympy.symbols("gap sd", positive=True)
    problem = sb.Problem([sb.Normal(0, sd), sb.Normal(gap, sd)])
    assert detection.d_prime(problem) == gap / sd
    assert detection.auc(problem) == sb.Phi(gap / (sqrt(2) * sd))
    assert detection.minimax(problem).error == sb.Phi(-gap / (2 * sd))
    assert detection.chernoff_bound(problem) == exp(-(gap**2) / (8 * sd**2)) / 2
    assert_digits(
        detection.neyman_pearson(problem, 1e-6).detection.subs({gap: 6, sd: 2}),
        "0.0397646007075719251595696566",
        25,
    )
    poissons = sb.Problem([sb.Poisson(gap), sb.Poisson(sd)])
    assert_digits(
        detection.bhattacharyya_bound(poissons).subs({gap: 4, sd: 9}), exp(-Rational(1, 2)) / 2, 25
    )


def test_priors_in_symbols_do_not_hinder_a_test():
    problem = sb.Problem([sb.Normal(0, 1), sb.Normal(0, 2)], ["q", "1 - q"])
    assert_digits(detection.auc(problem), 2 * sympy.atan(2) / sympy.pi, 20)


def test_only_minimax_minds_reject():
    plain, doubtful = (
        sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)], reject=cost) for cost in (None, 0.25)
    )
    for call in (
        detection.auc,
        detection.d_prime,
        detection.chernoff_bound,
        detection.bhattacharyya_bound,
    ):
        assert call(doubtful) == call(plain)
    assert detection.neyman_pearson(doubtful, 0.5).boundaries == (0,)
    with pytest.raises(sb.InvalidInput, match="without reject"):
        detection.minimax(doubtful)


def test_refusals():
    with pytest.raises(sb.InvalidInput, match="a mistake must cost more"):
        detection.minimax(sb.Problem([sb.Normal(k, 1) for k in range(2)], loss=[[1, 0], [1, 0]]))
    with pytest.raises(sb.InvalidInput, match="two classes, not 3"):
        detection.auc(sb.Problem([sb.Normal(k, 1) for k in range(3)]))
    with pytest.raises(sb.InvalidInput, match="between 0 and 1"):
        detection.neyman_pearson(sb.Problem([sb.Normal(k, 1) for k in range(2)]), 5)
