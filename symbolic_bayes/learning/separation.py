"""Whether unlabelled rows come from several classes, and where two lie on the main axis.

A largest variance above sd**2 is no proof, as noise alone gives about sd**2 (1 + sqrt(d/n))**2.
So it is set against its law under one class, by a seeded simulation.
"""

import math
from functools import cache

import numpy as np

from .._numerics.doubles import Doubles
from .._numerics.roots import find_root
from ..errors import InvalidInput
from .clouds import lead_over_one_cloud, passes_kolmogorov
from .gaussian_mixtures import FINISH, GaussianMixture, MixtureFitter

DRAWS = 4000  # resolves a p-value of 0.01 to a sixth of itself
MANY_AXES = 500  # from here on the largest variance varies so little that fewer draws will do
PLAIN_DEVIATIONS = 4  # of a simulated count: further draws would seldom change the verdict
FEW_ROWS = 50  # from here on, the kurtosis needs no simulation
CLEAR_LEAD = 5  # in log likelihood, beyond -log(significance)
# A skewed cloud often fits a rare class about as well as two normals do, so a tie must not refuse.
LEAD_OF_CLOUD = 3.0  # in log likelihood: by simulation, two true normals hardly ever trail so far
MANY_ROWS_MOVED = 0.05  # fitted shares matter if they change the class of this share of the rows
FROM_CUMULANTS = FINISH._replace(steps=100)  # more are needed only where there is one class
LEAST_START = 1e-3  # of the variance, between and within the classes: EM cannot leave 0
TINY = 1e-30  # as a share of the whole variance: keeps a divisor from being 0
GAP_BITS = 20  # of the gap between two classes: far more than any sample can tell
MOST_IN_GAP = 0.1  # of the smaller class's rows: with more between the classes, it may be a tail
ROWS_ADDED_TO_GAP = 0.25  # so that even an empty gap does not make a class of one or two outliers


class NoSeparation(InvalidInput):
    """The rows could well come from fewer classes, so there is no rule to learn.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.learning.fit_unlabelled([-1, -0.5, 0, 0.5, 1], sd=1)
    Traceback (most recent call last):
    symbolic_bayes.learning.separation.NoSeparation: the data show no separation: ...
    """


def _two_normals(low: float, high: float, variance: float, share: float = 0.5) -> GaussianMixture:
    """Return two classes of one variance on the line. ``share`` is that of the upper one."""
    return GaussianMixture.on_line([1 - share, share], [low, high], [variance, variance])


def _is_chance_variance(ratio: float, dof: int, size: int, relative: bool, level: float) -> bool:
    """Whether noise has so large a variance along some axis more often than ``level``.

    A short simulation comes first, and is enough where the answer is plain.
    """
    counts = [DRAWS // 4, DRAWS] if min(dof, size) < MANY_AXES else [DRAWS // 8]
    for count in counts:
        reached = _count_reaching(ratio, dof, size, relative, count)
        if abs(reached - count * level) > PLAIN_DEVIATIONS * math.sqrt(count * level * (1 - level)):
            break
    return reached > count * level


def _count_reaching(ratio: float, dof: int, size: int, relative: bool, count: int) -> int:
    """Return how many samples of standard normal noise have so large a variance along some axis.

    If ``relative``, the ratio is that variance's share of the total. The scatter matrix has the
    eigenvalues of B B', for a bidiagonal B of chi variables (Silverstein 1985). None is above a
    bound if every pivot of bound - B B' is positive.
    """
    short, long = sorted((dof, size))
    rng, steps = np.random.default_rng(0), np.arange(short)[:, None]
    diagonal = rng.chisquare(long - steps, (short, count))
    beside = np.vstack([np.zeros(count), rng.chisquare(short - steps[1:], (short - 1, count))])
    bound = ratio * (diagonal.sum(axis=0) + beside.sum(axis=0) if relative else dof)
    pivot, last, below = np.ones(count), np.zeros(count), np.ones(count, bool)
    for own, other in zip(diagonal, beside):
        pivot, last = bound - own - other - last * other / pivot, own
        below &= pivot > 0
    return count - int(below.sum())


def _kurtosis(values: Doubles) -> Doubles:
    """Return the excess kurtosis down the first axis."""
    squares = np.square((values - values.mean(axis=0)) / values.std(axis=0))
    return np.square(squares).mean(axis=0) - 3


@cache
def _normal_kurtoses(count: int) -> Doubles:
    return _kurtosis(np.random.default_rng(0).normal(size=(count, DRAWS)))


def _kurtosis_p_value(values: Doubles) -> float:
    """Return how often a normal sample has so low a kurtosis, which is what two classes give."""
    kurtosis = _kurtosis(values)
    if len(values) < FEW_ROWS:
        return float(np.mean(_normal_kurtoses(len(values)) <= kurtosis))
    from scipy import stats

    p_value = float(stats.kurtosistest(values / values.std(), alternative="less").pvalue)
    # The test's transformation has a pole, beyond which the flattest samples seem the most peaked.
    past_the_pole = kurtosis < -1 and not p_value < 0.5
    return 0.0 if past_the_pole else p_value


def _equal_shares(values: Doubles) -> GaussianMixture:
    """Return the likeliest two equal classes that lie symmetrically about centred values.

    For standardised z, their means are -h and h, where h is the mean of z tanh(h z/(1 - h**2)).
    """
    unit = values.std()
    sizes = np.abs(values) / unit

    def sureness(h: float) -> Doubles:
        return np.tanh(sizes * (h / max(1 - h * h, TINY)))

    def score(h: float) -> float:
        return float(sizes @ sureness(h)) / len(sizes) - h

    half_gap = math.sqrt(LEAST_START)
    if score(half_gap) > 0:
        half_gap = find_root(score, half_gap, float(sizes.mean()), rising=False, bits=GAP_BITS)
    doubts = 1 - sureness(half_gap)
    half_gap = float(sizes @ (1 - doubts)) / len(sizes)  # exact, where no row is in doubt
    variance = np.mean((sizes - half_gap) ** 2 + 2 * half_gap * sizes * doubts)  # 1 - h**2 cancels
    return _two_normals(-half_gap * unit, half_gap * unit, max(variance, TINY) * unit**2)


def _fitted_shares(values: Doubles, sd: float | None) -> GaussianMixture:
    """Match the first four cumulants of centred values, then climb the likelihood."""
    unit = values.std()
    z = values / unit
    third, fourth = np.mean(z * z * z), np.mean((z * z) ** 2) - 3
    between = np.roots([2, 0, fourth, -(third**2)]).real.max()  # the variance of the means
    between = min(max(between, LEAST_START), 1 - LEAST_START)
    middle = third / between / 2
    half_gap = math.sqrt(middle**2 + between)
    low, high = unit * (middle - half_gap), unit * (middle + half_gap)
    variance = sd**2 if sd else (1 - between) * unit**2
    start = _two_normals(low, high, variance, low / (low - high))
    return MixtureFitter(values[:, None], sd).refined(start, FROM_CUMULANTS)


def _is_credible(values: Doubles, split: GaussianMixture) -> bool:
    """Whether two normals suit the values, or a gap parts them."""
    if passes_kolmogorov(values, split):
        return True
    low, high = split.means.ravel()
    in_middle_third = np.sum(abs(values - (low + high) / 2) < (high - low) / 6)
    smaller_class = len(values) * split.weights.min()
    return bool(in_middle_third + ROWS_ADDED_TO_GAP < MOST_IN_GAP * smaller_class)


def _test_equal_classes(
    values: Doubles, variances: Doubles, size: int, sd: float | None, level: float
) -> tuple[GaussianMixture, str, float]:
    """Return the textbook split, any objection to it, and the lead that would overrule it."""
    top, clear = float(variances[0]), CLEAR_LEAD - math.log(level)
    if sd is None and size == 1:
        p_value = _kurtosis_p_value(values)
        objection = (
            f"one normal class looks as flat {p_value:.0%} of the time; add rows, or pass sd"
        )
        return _equal_shares(values), objection if p_value > level else "", clear
    variance = sd**2 if sd else max(float(variances[1:].sum()) / (size - 1), TINY * top)
    half_gap = math.sqrt(max(top - variance, 0))
    even = _two_normals(-half_gap, half_gap, variance)
    ratio = top / (variance if sd else variances.sum())
    if not half_gap or _is_chance_variance(ratio, len(values) - 1, size, not sd, level):
        objection = (
            f"their largest variance, {top:.4g}, is within what one class of variance "
            f"{variance:.4g} gives by chance; add rows"
        )
        return even, objection, clear
    lead_of_one = _likelihood_of_one(values, top) - even.log_likelihood(values[:, None])
    if lead_of_one > -math.log(level) and _kurtosis_p_value(values) > level:
        objection = "one wide or long cloud fits them better than two; check sd and the scales"
        # With a known sd, the variance has already spoken against one class.
        return even, objection, -math.log(level) if sd else clear
    return even, "", clear


def _likelihood_of_one(values: Doubles, variance: float) -> float:
    """Return the log likelihood of one centred normal, on the scale of a mixture's."""
    return -(len(values) * math.log(variance) + float(values @ values) / variance) / 2


def separate(
    values: Doubles, variances: Doubles, size: int, sd: float | None, level: float
) -> tuple[GaussianMixture, bool]:
    """Split centred ``values`` on the main axis, given the principal variances, largest first.

    Return the two classes on that axis, and whether their shares were fitted.
    """
    even, objection, needed = _test_equal_classes(values, variances, size, sd, level)
    if level < 1:
        uneven, rows = _fitted_shares(values, sd), values[:, None]
        (lower, upper), likelihood = uneven.e_step(rows)
        rival = _likelihood_of_one(values, variances[0]) if objection else even.log_likelihood(rows)
        lead = float(likelihood) - rival
        if sd is None:
            lead *= 1 - 3 / len(values)  # few rows flatter a fitted variance
        if not objection and np.mean((upper > lower) != (values > 0)) > MANY_ROWS_MOVED:
            needed = math.log(len(values)) / 2  # the price of one parameter, by Schwarz's criterion
        if lead > needed and not objection:
            return uneven, True
        if lead > needed and _is_credible(values, uneven):
            if sd or lead_over_one_cloud(values, uneven) > -LEAD_OF_CLOUD:
                return uneven, True
            objection = (
                "one skewed or heavy-tailed cloud fits them better than two classes; pass sd"
            )
    if objection:
        raise NoSeparation(f"the data show no separation: {objection}")
    return even, False
