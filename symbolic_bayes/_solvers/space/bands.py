"""With two classes, any rule cuts the likelihood ratio into bands."""

from dataclasses import dataclass

from ..._exact.quantities import Value, less
from .rule import Rule, least


@dataclass(frozen=True)
class Band:
    """The decision taken where f1/f0 is between two exact values; None is 0 or infinity."""

    decision: int
    low: Value | None
    high: Value | None

    def tails(self, truth: int) -> list[tuple[Value, int]]:
        """Return a cut and a side for the tail that holds the band, and for any to take from it.

        They point away from where the class mostly lies, so that their difference keeps its digits.
        """
        is_lower = self.low is None or (truth == 1 and self.high is not None)
        cuts, side = ((self.high, self.low), -1) if is_lower else ((self.low, self.high), 1)
        return [(cut, side) for cut in cuts if cut is not None]


def bands_of(rule: Rule) -> list[Band]:
    """Return the decisions in order of f1/f0: the lower envelope of one straight line for each."""
    first, second = rule.priors
    if first != 0 and second != 0 and (gains := rule.gains) is not None:
        cut = gains[0] / gains[1]
        return [Band(rule.own[0], None, cut), Band(rule.own[1], cut, None)]
    decisions = range(rule.decision_count)
    intercepts, slopes = rule.costs  # of the risk, against the posterior odds
    if first == 0 or second == 0:
        return [Band(least(decisions, slopes if first == 0 else intercepts), None, None)]
    bands, low, best = [], None, least(decisions, intercepts, slopes)
    while rivals := [j for j in decisions if less(slopes[j], slopes[best])]:
        odds = {j: (intercepts[j] - intercepts[best]) / (slopes[best] - slopes[j]) for j in rivals}
        following = least(rivals, odds, slopes)
        high = odds[following] * first / second
        bands.append(Band(best, low, high))
        best, low = following, high
    return [*bands, Band(best, low, None)]
