"""Text that scales and moves a class, and text that could mean a class or a formula."""

import io
import subprocess
import sys

import pytest
import sympy
from scipy import stats

import symbolic_bayes as sb


def read(text):
    return sb.Problem([text, text]).classes[0]


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("2*Normal(0, 1) + 1", stats.norm(1, 2).cdf(2)),
        ("(Laplace(0, 1) + 1)/2", stats.laplace(0.5, 0.5).cdf(2)),
        ("3 - Exponential(2)", stats.expon(scale=0.5).sf(1)),
        ("3*Exponential(1)", stats.expon(scale=3).cdf(2)),
        ("Poisson(2) + 1", stats.poisson(2).cdf(1)),
        ("Mixture([Normal(0, 1) + 2, 2*Normal(0, 1)])", (0.5 + stats.norm.cdf(1)) / 2),
    ],
)
def test_a_class_is_scaled_and_moved(text, truth):
    assert float(read(text).cdf(2)) == pytest.approx(truth, rel=1e-13)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Exp(2)", "a law or a power of e"),
        ("Exp(2)", r"Exponential\(rate=2\) or Exponential\(mean=2\)"),
        ("Exp(rate=2)", r"written Exponential\(rate=2\)"),
        ("Exp(1/b)", "a law or a power of e"),
        ("0.3*Normal(0, 1)", "prior of the class or its scale"),
        ("q*Normal(0, 1)", "prior of the class or its scale"),
        ("0.3*Normal(0, 1) + 0.7*Normal(2, 1)", "Mixture"),
        ("Normal(0, 1)^2", "only be scaled and moved"),
        ("Normal(0, 1) > 1", "only be scaled and moved"),
        ("piecewise(x > 0, 2*Normal(0, 1))", "only be scaled and moved"),
    ],
)
def test_what_has_no_single_meaning_is_refused(text, cause):
    with pytest.raises(sb.InvalidInput, match=cause):
        read(text)


def test_exp_of_a_formula_is_still_a_density():
    assert read("Exp(-pi*x^2)").pdf(1) == sympy.exp(-sympy.pi)


def test_both_cures_for_exp_work():
    assert read("Exponential(rate=2)") == read("Exponential(mean=1/2)")


def test_a_class_prints_on_a_stream_without_greek(monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", stream)
    print(sb.Normal("μ", 1), end="")
    assert stream.buffer.getvalue() == b"Normal(mean=mu, sd=1)"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "loads"),
    [
        ("Normal(0, 1)", False),
        ("multivariatet([0], [[1]], 3)", True),
        ("GeneralizedChiSquared([1])", True),
    ],
)
def test_numpy_is_loaded_only_for_a_class_that_needs_it(text, loads):
    code = (
        f"import sys, symbolic_bayes as sb; sb.Mixture([{text!r}]); print('numpy' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == str(loads)
