"""Arrays that define a class, or are its points or its sample, keep their meaning."""

import pickle

import numpy as np
import pytest
import sympy
from pytest import approx
from scipy import stats

import symbolic_bayes as sb


def test_a_long_integer_beside_a_float_in_a_mean():
    assert sb.MultivariateNormal([10**18 + 50, 0.5], np.eye(2)).mean[0] == 10**18 + 50


def test_a_long_integer_beside_a_float_among_points():
    assert sb.Normal(10**18, 50).cdf([10**18 + 50, 0.5]) == approx([stats.norm.cdf(1), 0])


@pytest.mark.parametrize("seed", range(6))
def test_a_singular_covariance_in_single_precision_keeps_its_rank(seed):
    root = np.random.default_rng(seed).normal(size=(4, 2)).astype(np.float32)
    law = sb.MultivariateNormal(np.zeros(4, np.float32), root @ root.T)
    assert pickle.loads(pickle.dumps(law)).rank == law.rank
    assert law.shifted([1, 0, 0, 0]).rank == law.rank
    assert law.marginal([0, 1, 2]).rank <= law.rank


def test_a_pickled_normal_keeps_the_mass_of_its_formula():
    law = sb.Density("exp(-x^2 - y^2)", normalize=True)._checked
    assert pickle.loads(pickle.dumps(law)).normalising_constant == sympy.pi


@pytest.mark.parametrize(("points", "cause"), [([[1, 2], [3, 4]], "2 columns"), (["a"], "'a'")])
def test_a_kernel_density_takes_one_column_of_numbers(points, cause):
    with pytest.raises(sb.InvalidInput, match=cause):
        sb.learning.KernelDensity(points, 1)


def test_a_sample_may_hold_an_end_at_which_the_density_is_ordinary():
    class ParetoFromZero(sb.Family):
        shape: sb.Positive

        def law(self, x):
            return sb.DensityPiece((0, sympy.oo), self.shape * (1 + x) ** (-self.shape - 1))

    assert float(ParetoFromZero.fit([0, 1, 3]).shape) == approx(3 / np.log(8))


@pytest.mark.parametrize("family", [sb.Gamma, sb.Weibull, sb.Rayleigh, sb.LogNormal, sb.Beta])
def test_a_sample_may_not_hold_any_other_end(family):
    with pytest.raises(sb.InvalidInput, match="above 0"):
        family.fit([0, 0.25, 0.5])
