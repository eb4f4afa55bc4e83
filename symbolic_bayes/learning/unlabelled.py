"""Normal classes from rows that have no labels."""

import math
from collections.abc import Sequence

import numpy as np
from sympy import Expr

from .._inputs.numbers import exact
from .._inputs.options import read_whole_number
from .._inputs.tables import DataTable, read_points, read_table
from .._inputs.types import NumberLike, TableLike, VectorLike
from .._inputs.values import to_value
from .._numerics.doubles import Doubles
from ..distributions.continuous import Normal
from ..distributions.distribution import Distribution
from ..distributions.multivariate.normal import MultivariateNormal
from ..distributions.multivariate.parameters import as_values
from ..errors import InvalidInput
from ..problem import Problem
from .clouds import is_one_cloud
from .fitted import FittedProblem, Model, Samples
from .gaussian_mixtures import CovarianceType, GaussianMixture, MixtureFitter
from .moments import LARGEST_SIZE
from .separation import NoSeparation, separate

MAX_CLASSES = 20
NO_VARIANCE = 1e-24  # as a share of the largest: no more than rounding leaves


def fit_unlabelled(
    X: TableLike,
    sd: NumberLike | None = None,
    *,
    classes: int = 2,
    direction: VectorLike | NumberLike | None = None,
    significance: float = 0.01,
) -> FittedProblem:
    """Return the problem of the normal classes that rows without labels come from.

    For two classes the textbook rule comes first: a cut at the mean of the rows, across the axis
    along which they vary most. Unequal shares, spreads and correlations are fitted by maximum
    likelihood, and kept only if they suit the rows clearly better.

    Parameters
    ----------
    X : array, list, mapping or DataFrame
        One row for each sample.
    sd : number, optional
        The standard deviation of every coordinate within every class, if it is known.
    classes : int, default 2
        The number of classes.
    direction : vector, optional
        The labels 0, 1, ... cannot be learned. They follow the order of the means in this
        direction, which by default is that of the first coordinate.
    significance : float, default 0.01
        How often one class may pass for two. With 1, two classes always get the textbook rule.

    Returns
    -------
    FittedProblem
        Its display says which model was kept.

    Raises
    ------
    NoSeparation
        If the rows could well come from fewer classes.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> rule = sb.learning.fit_unlabelled([1, 2, 3, 9, 10, 11], sd=1)
    >>> rule.boundaries, rule.classify([0, 12]).tolist()
    ((6,), [0, 1])
    """
    table = read_table(X)
    count = read_whole_number(classes, "classes", 2, MAX_CLASSES)
    known_sd, level = _read_sd(sd), exact(significance, "the significance")
    if not (level.is_number and 0 < level <= 1):
        raise InvalidInput(f"the significance must be above 0 and at most 1, not {significance}")
    least = count if sd is not None else 2 * count
    if len(table) < least:
        raise InvalidInput(
            f"self-learning needs at least {least} rows, but got {len(table)}; add rows"
        )
    table.require_resolved()
    table.require_varying()
    centre = np.array([math.fsum(column.data) / len(table) for column in table.values.T])
    rows = table.values - centre
    if not 1 / LARGEST_SIZE < np.abs(rows).max() < LARGEST_SIZE:
        raise InvalidInput("the spread of the data is beyond 1e100 or below 1e-100; rescale them")
    fitter = MixtureFitter(rows, None if known_sd is None else float(known_sd))
    if count == 2:
        mixture, model = _two_classes(fitter, float(level))
    else:
        mixture, model = _several_classes(fitter, count, float(level)), Model.GAUSSIAN_MIXTURE
    order = _order_of_labels(mixture.means, direction, table)
    decisions = mixture.log_joint(rows)[order].argmax(axis=0)
    unordered = _normals(mixture, centre, known_sd)
    laws = [unordered[k] for k in order]
    places = len(str(len(table))) + 1  # a share is known to no more than the number of rows
    priors = [to_value(round(share, places)) for share in mixture.weights[order[1:]].tolist()]
    problem = Problem(laws, [1 - sum(priors), *priors], variables=table.symbols)
    samples = Samples(table.values, decisions)
    return FittedProblem._of(problem, model, samples, _origin(mixture, model, samples), table.named)


def _read_sd(sd: object) -> Expr | None:
    if sd is None:
        return None
    known = exact(sd, "sd")
    if not (known.is_number and 1 / LARGEST_SIZE < known < LARGEST_SIZE):
        raise InvalidInput(
            f"sd must be one positive number, not {sd}; scale the columns so that they share it"
        )
    return known


def _two_classes(fitter: MixtureFitter, level: float) -> tuple[GaussianMixture, Model]:
    """Return two classes of one spread, unless a freer mixture is clearly better."""
    may_be_freer = fitter.sd is None and level < 1
    try:
        plain, model = _along_the_main_axis(fitter.rows, fitter.sd, level)
    except NoSeparation:
        freer = fitter.search(2, fitter.starts(2)) if may_be_freer else None
        if freer is None or not _beats_one_class(freer, fitter, level):
            raise
        return fitter.refined(freer), Model.GAUSSIAN_MIXTURE

    def is_better(mixture: GaussianMixture, rows: Doubles) -> bool:
        lead = mixture.score(rows) - plain.score(rows)
        return mixture.shape is not CovarianceType.ROUND_SHARED and lead > -math.log(level)

    nearby = fitter.freer_than(plain) if may_be_freer else ()
    hint = next((own for own in nearby if is_better(own, fitter.searched)), None)
    if hint is None:
        return plain, model
    starts = [plain.log_joint(fitter.searched).argmax(axis=0), *fitter.starts(2)]
    freer = fitter.refined(fitter.search(2, starts) or hint)
    return (freer, Model.GAUSSIAN_MIXTURE) if is_better(freer, fitter.rows) else (plain, model)


def _along_the_main_axis(
    rows: Doubles, sd: float | None, level: float
) -> tuple[GaussianMixture, Model]:
    _, lengths, axes = np.linalg.svd(rows, full_matrices=False)
    variances, size = lengths**2 / (len(rows) - 1), rows.shape[1]
    values = rows @ axes[0]
    split, has_fitted_shares = separate(values, variances, size, sd, level)
    variance = split.covariances[0, 0, 0]
    is_two_points = ((values == values.min()) | (values == values.max())).all()
    if sd is None and (is_two_points or not variance > NO_VARIANCE * variances[0]):
        raise InvalidInput(
            "the rows lie on one line or on two points, so sd cannot be estimated; pass sd"
        )
    covariances = np.array([np.eye(size) * variance] * 2)
    mixture = GaussianMixture(split.weights, split.means * axes[0], covariances, split.shape)
    return mixture, Model.MIXTURE if has_fitted_shares else Model.UNLABELLED


def _beats_one_class(mixture: GaussianMixture, fitter: MixtureFitter, level: float) -> bool:
    """Whether a mixture is clearly likelier than one normal, and is not just one skewed cloud."""
    if is_one_cloud(mixture, fitter.rows):
        return False
    single = fitter.search(1, fitter.starts(1))
    assert single is not None  # one class has all the rows
    lead = mixture.score(fitter.rows) - fitter.refined(single).score(fitter.rows)
    return lead > -math.log(level)


def _several_classes(fitter: MixtureFitter, count: int, level: float) -> GaussianMixture:
    found = fitter.search(count, fitter.starts(count))
    if found is None:
        raise NoSeparation(f"the rows do not fall into {count} groups; ask for fewer classes")
    mixture = fitter.refined(found)
    if level == 1:
        return mixture
    if not _beats_one_class(mixture, fitter, level):
        raise NoSeparation(
            "the data show no separation: they may be one cloud; add rows, or insist with "
            "significance=1"
        )
    fewer = fitter.search(count - 1, fitter.starts(count - 1))
    if fewer is not None:
        fewer = fitter.refined(fewer)
        # The user has named the number, so the milder of Akaike's and Schwarz's criteria will do.
        # That is Schwarz's if the fewer classes have freer covariances, and so more parameters.
        lead = mixture.log_likelihood(fitter.rows) - fewer.log_likelihood(fitter.rows)
        extra = mixture.parameter_count - fewer.parameter_count
        price = min(extra, extra * math.log(len(fitter.rows)) / 2)
        if lead < price - math.log(level) / 2:
            raise NoSeparation(
                f"the data show no separation into {count} classes, as {count - 1} suit them as "
                "well; ask for fewer, or insist with significance=1"
            )
    return mixture


def _order_of_labels(means: Doubles, direction: object, table: DataTable) -> list[int]:
    """Return the classes in the order of their means along a direction."""
    if direction is None:
        ranges = np.ptp(means, axis=0)
        positions = means[:, np.argmax(ranges > math.sqrt(NO_VARIANCE) * ranges.max())]
    else:
        given = read_points(direction, table.symbols, table.named or None).values
        if len(given) != 1 or not np.ptp(means @ given[0]):
            raise InvalidInput(
                "direction must be one vector that points from class 0 to class 1, not across them"
            )
        positions = means @ given[0]
    return np.argsort(positions, kind="stable").tolist()


def _normals(mixture: GaussianMixture, centre: Doubles, sd: Expr | None) -> Sequence[Distribution]:
    """Add the centre back exactly, so that the textbook cut is at the very mean."""
    means = as_values(centre) + as_values(mixture.means)
    if sd is not None and len(centre) > 1:
        variance = sd**2
        fits_double = exact(float(variance)) == variance  # a matrix of doubles is much quicker
        covariance = np.diag([float(variance) if fits_double else variance] * len(centre))
        return [MultivariateNormal(mean, covariance) for mean in means]
    covariances = (mixture.covariances + mixture.covariances.swapaxes(1, 2)) / 2
    if len(centre) > 1:
        return MultivariateNormal._of_estimates(list(means), list(covariances))
    pairs = zip(means.flat, np.sqrt(covariances).ravel().tolist())
    return [Normal(mean, own if sd is None else sd) for mean, own in pairs]


def _origin(mixture: GaussianMixture, model: Model, samples: Samples) -> str:
    count, rows = len(mixture.weights), len(samples.values)
    if model is Model.UNLABELLED:
        kind = "are taken as equally likely"
    else:
        kind = f"have fitted shares, and {mixture.shape.value}"
    shares = np.bincount(samples.classes, minlength=count) / rows
    return (
        f"Learned from {rows:,} rows without labels, so the names of the classes are arbitrary. "
        f"The classes {kind}. They get {', '.join(f'{share:.0%}' for share in shares)} of the rows."
    )
