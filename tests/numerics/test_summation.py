"""A sum from the peak encloses the whole series."""

import pytest

from symbolic_bayes import Undecided
from symbolic_bayes._numerics import arb, precision
from symbolic_bayes._numerics.summation import sum_from_peak


@pytest.mark.parametrize("peak", [990, 1000, 1020])
def test_poisson_probabilities_add_to_one(peak):
    def probability(k):
        return (k * arb(1000).log() - 1000 - arb(k + 1).lgamma()).exp()

    with precision(100):
        total = sum_from_peak(probability, peak, start=0)
    assert total.contains(1)
    assert total.rel_accuracy_bits() > 75


def test_the_range_is_half_open():
    assert sum_from_peak(arb, 4, start=2, stop=5) == 2 + 3 + 4


def test_a_slow_series_is_refused():
    with pytest.raises(Undecided, match="100 terms"):
        sum_from_peak(lambda k: 1 / arb(k), 1, start=1, max_terms=100)
