"""From labelled samples to a ``Problem``: estimate each class, and plug it into the Bayes rule."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple, TypeGuard

import numpy as np

from .._inputs.numbers import exact
from .._inputs.tables import read_samples
from .._inputs.types import LabelsLike, MatrixLike, NumberLike, TableLike, VectorLike
from .._numerics import fmpq
from .._numerics.progress import progress
from ..distributions.categorical import Categorical
from ..distributions.distribution import BY_NAME, Distribution
from ..distributions.family import Family
from ..distributions.independent import Independent
from ..distributions.kernel_density import KernelDensity
from ..distributions.mixtures import Mixture
from ..distributions.multivariate.elliptical import Elliptical
from ..distributions.multivariate.normal import MultivariateNormal
from ..distributions.multivariate.student import MultivariateT
from ..errors import InvalidInput
from ..problem import Problem
from .fitted import FittedProblem, Model, Samples
from .moments import LARGEST_SIZE, SampleMoments

MAX_KERNELS = 5000  # a class, in several dimensions
BANDWIDTH_DIGITS = 10  # with more, rounding could tell equal widths apart and add a far crossing


class _Estimator(NamedTuple):
    """A model, the words for it, and ``estimate(moments, **options)``, which gives its classes."""

    model: Model
    estimate: Callable[..., Sequence[Distribution]]
    description: str


def _kernel_densities(data: SampleMoments, bandwidth: object = None) -> list[Distribution]:
    """Scott's (1992) rule scales each class's covariance by n**(-2/(d + 4))."""
    size, values = len(data.table.names), data.table.values
    if bandwidth is None:
        pairs = zip(data.separate(), data.counts)
        covariances = [law.arrays[1] * n ** (-2 / (size + 4)) for law, n in pairs]
        widths = [float(f"{own[0, 0] ** 0.5:.{BANDWIDTH_DIGITS}g}") for own in covariances]
    else:
        width = exact(bandwidth, "the bandwidth")
        if not (width.is_Rational and width > 0):
            raise InvalidInput(
                f"the bandwidth must be a positive number in the data's units, not {bandwidth}"
            )
        if size > 1 and not 1 / LARGEST_SIZE < width < LARGEST_SIZE:
            raise InvalidInput("the bandwidth is beyond 1e100 or below 1e-100; rescale it")
        covariances = [np.eye(size) * float(width**2)] * len(data.rows)
        widths = [width] * len(data.rows)
    if size == 1:
        classes = zip(data.rows, widths, data.labels.classes)
        return [KernelDensity(values[rows, 0], width, label) for rows, width, label in classes]
    if max(data.counts) > MAX_KERNELS:
        raise InvalidInput(
            f"with several columns, 'kde' takes {MAX_KERNELS:,} rows a class at most; thin them"
        )
    return [
        Mixture(MultivariateNormal._of_estimates(list(values[rows]), [covariance] * len(rows)))
        for rows, covariance in zip(data.rows, covariances)
    ]


def _most_likely(
    family: type[Family] | type[Categorical], data: SampleMoments, /, **known: NumberLike
) -> list[Distribution]:
    """Fit the family to each column of each class, and take the columns as independent."""
    from ..distributions.parametric.fitting import read_sample

    table = data.table
    classes: list[Distribution] = []
    for label, rows in progress(list(zip(data.labels.classes, data.rows)), "classes"):
        parts = []
        for column, values in zip(table.names, table.values.T):
            try:
                parts.append(family.fit(values[rows], **known))
            except InvalidInput as error:
                with _refusals_begin_with(f"in column {column!r}"):
                    read_sample(family, values)  # names a bad row by its number in the whole table
                raise InvalidInput(f"in column {column!r} of class {label!r}, {error}") from None
        classes.append(Independent(parts) if len(parts) > 1 else parts[0])
    return classes


def _most_likely_elliptical(
    family: type[Elliptical], data: SampleMoments, /, **known: NumberLike
) -> list[Distribution]:
    """Fit the family to all the columns of each class together."""
    classes: list[Distribution] = []
    for label, rows in zip(data.labels.classes, data.rows):
        data.table.require_varying(rows, f" in class {label!r}")
        with _refusals_begin_with(f"in class {label!r}"):
            classes.append(family.fit(data.table.values[rows], **known))
    return classes


@contextmanager
def _refusals_begin_with(where: str) -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{where}, {error}") from None


NAMED_MODELS = (
    _Estimator(
        Model.NORMAL, SampleMoments.separate, "normal classes, each with its own covariance"
    ),
    _Estimator(Model.SHARED, SampleMoments.shared, "normal classes with one pooled covariance"),
    _Estimator(Model.DIAGONAL, SampleMoments.diagonal, "normal classes with independent columns"),
    _Estimator(Model.EQUAL_MEANS, SampleMoments.equal_means, "normal classes with one mean"),
    _Estimator(Model.KDE, _kernel_densities, "kernel density estimates"),
)


def _check_options(
    estimate: Callable[..., object], options: Mapping[str, object], model: str
) -> None:
    taken = list(inspect.signature(estimate).parameters)[1:] if options else []
    if unknown := options.keys() - taken:
        raise InvalidInput(
            f"the model {model!r} has no option {min(unknown)!r}; "
            f"it takes {', '.join(taken) or 'none'}"
        )


def _can_be_fitted(model: object) -> TypeGuard[type[Family | Categorical | Elliptical]]:
    is_kind = isinstance(model, type) and issubclass(model, Family | Categorical | Elliptical)
    return is_kind and model not in (Family, Elliptical)


def _read_model(model: object, options: Mapping[str, object]) -> _Estimator:
    if isinstance(model, str):
        name = model.strip().lower().replace("_", "-").replace(" ", "-")
        for estimator in NAMED_MODELS:
            if estimator.model == name:
                _check_options(estimator.estimate, options, name)
                return estimator
        families: list[type] = [MultivariateT, *BY_NAME.values()]  # it registers when imported
        model = {family.__name__.lower(): family for family in families}.get(name, model)
    if not _can_be_fitted(model):
        names = ", ".join(f"'{estimator.model}'" for estimator in NAMED_MODELS)
        raise InvalidInput(
            f"the model must be one of {names}, or a family such as sb.Gamma without parameters, "
            f"not {model!r:.60}"
        )
    description = f"{model.__name__} classes, by maximum likelihood"
    if issubclass(model, Elliptical):
        return _Estimator(Model.FAMILY, partial(_most_likely_elliptical, model), description)
    if issubclass(model, Categorical):  # a family checks the names of its own parameters
        _check_options(model.fit, options, model.__name__)
    return _Estimator(Model.FAMILY, partial(_most_likely, model), description)


def fit(
    X: TableLike,
    y: LabelsLike,
    model: str | type[Distribution] = "normal",
    priors: VectorLike | None = None,
    *,
    loss: MatrixLike | None = None,
    reject: NumberLike | None = None,
    **options: object,
) -> FittedProblem:
    """Return the problem whose classes are estimated from labelled rows.

    Parameters
    ----------
    X : array, list, mapping or DataFrame
        One row for each sample. The names of the columns become the variables.
    y : sequence or str
        The label of each row, or the name of the column of ``X`` that holds them.
    model : str or family, default "normal"
        ``"normal"`` (quadratic boundaries), ``"shared"`` (linear), ``"diagonal"`` (naive Bayes),
        ``"equal-means"``, ``"kde"``, or a family such as ``sb.Gamma`` or ``sb.MultivariateT``.
    priors : list or mapping, optional
        By label, or in the order of the sorted labels. By default each class's share of the rows.
    loss : matrix, optional
        The cost of each decision under each true class, as in ``Problem``.
    reject : number, optional
        The cost of naming no class.
    **options
        ``mean`` for "equal-means", ``bandwidth`` for "kde", or a family's known parameters.

    Returns
    -------
    FittedProblem
        Its error is the fitted model's own, and so is optimistic.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> problem = sb.learning.fit({"length": [1, 2, 3, 5, 6, 7]}, ["short"] * 3 + ["tall"] * 3)
    >>> problem.x, problem.boundaries, problem.winners, problem.error
    (length, (4,), ('short', 'tall'), Phi(-2))
    """
    estimator = _read_model(model, options)
    table, labels = read_samples(X, y)
    classes = dict(zip(labels.classes, estimator.estimate(SampleMoments(table, labels), **options)))
    shares = [fmpq(n, len(table)) for n in labels.counts]
    problem = Problem(
        classes,
        shares if priors is None else priors,
        variables=table.symbols,
        loss=loss,
        reject=reject,
    )
    origin = f"Fitted to {len(table):,} rows: {estimator.description}."
    samples = Samples(table.values, labels.codes)
    return FittedProblem._of(problem, estimator.model, samples, origin, table.named)
