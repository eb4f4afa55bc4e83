"""From labelled samples to a ``Problem``: estimate each class, and plug the estimates into the Bayes rule."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .._inputs.numbers import exact
from .._inputs.tables import read_samples
from .._numerics import fmpq
from ..distributions.catalogue import FAMILIES
from ..distributions.discrete import Categorical
from ..distributions.kernel_density import KernelDensity
from ..distributions.mixtures import Mixture
from ..distributions.multivariate.joint import Independent
from ..distributions.multivariate.normal import MultivariateNormal
from ..errors import InvalidInput
from ..problem import Problem
from .fitted import FittedProblem
from .moments import Moments

MAX_KERNELS = 5000  # a class, in several dimensions


def _kernel_densities(data: Moments, bandwidth: Any = None) -> list[Any]:
    """Scott's (1992) rule scales each class's covariance by n**(-2/(d + 4)); a bandwidth is a kernel's sd."""
    size, values = len(data.table.names), data.table.values
    if bandwidth is None:
        spreads = [
            law.arrays[1] * n ** (-2 / (size + 4)) for law, n in zip(data.separate(), data.counts)
        ]
        # Rounded, so that rounding alone does not tell two bandwidths apart and add a crossing far away.
        widths = [float(f"{spread[0, 0] ** 0.5:.10g}") for spread in spreads]
    elif not ((width := exact(bandwidth, "the bandwidth")).is_Rational and width > 0):
        raise InvalidInput(
            f"the bandwidth must be a positive number in the data's units, not {bandwidth}"
        )
    else:
        widths, spreads = (
            [width] * len(data.rows),
            [np.eye(size) * float(width**2)] * len(data.rows),
        )
    if size == 1:
        return list(
            map(KernelDensity, (values[rows, 0] for rows in data.rows), widths, data.labels.classes)
        )
    if max(data.counts) > MAX_KERNELS:
        raise InvalidInput(
            f"with several columns, 'kde' takes {MAX_KERNELS:,} rows a class at most; thin them"
        )
    return [
        Mixture([MultivariateNormal(x, S) for x in values[rows]])
        for rows, S in zip(data.rows, spreads)
    ]


def _most_likely(family: type, data: Moments, **known: Any) -> list[Any]:
    """Fit the family to each column of each class, and take the columns as independent."""
    from .likelihood import ESTIMATORS, NoMaximum

    (needs, allowed), estimate = ESTIMATORS[family]
    table, name = data.table, family.__name__
    _check_options(estimate, known, name)
    for row, column in np.argwhere(~allowed(table.values))[:1]:
        raise InvalidInput(
            f"row {row} of column {table.names[column]!r} is {table.values[row, column]:g}, but {name} is "
            f"fitted to values that are {needs}; correct the row, or choose another model"
        )
    classes = []
    for label, rows in zip(data.labels.classes, data.rows):
        if not family.discrete:  # type: ignore[attr-defined]
            data.labels.require_rows(2, f"fitting a {name}")
            table.require_varying(rows, f" in class {label!r}")
        parts = []
        for column, values in zip(table.names, table.values[rows].T):
            try:
                with np.errstate(all="ignore"):
                    parts.append(family(*estimate(values, **known)))
            except NoMaximum as reason:
                raise InvalidInput(
                    f"no {name} fits column {column!r} of class {label!r} best: {reason}"
                ) from None
        classes.append(parts[0] if len(parts) == 1 else Independent(parts))
    return classes


MODELS: dict[str, tuple[Callable[..., list[Any]], str]] = {
    "normal": (lambda data: data.separate(), "normal classes, each with its own covariance"),
    "shared": (Moments.shared, "normal classes with one pooled covariance"),
    "diagonal": (
        lambda data: data.separate(diagonal=True),
        "normal classes with independent columns",
    ),
    "equal-means": (Moments.equal_means, "normal classes with one mean"),
    "kde": (_kernel_densities, "kernel density estimates"),
}


def _check_options(estimate: Callable[..., Any], options: dict[str, Any], model: str) -> None:
    taken = list(inspect.signature(estimate).parameters)[1:] if options else []
    for name in options.keys() - taken:
        raise InvalidInput(
            f"the model {model!r} has no option {name!r}; it takes {', '.join(taken) or 'none'}"
        )


def _model(model: Any, options: dict[str, Any]) -> tuple[str, Callable[..., list[Any]], str]:
    """Return a model's name, its estimator and its description."""
    families = {**FAMILIES, "Categorical": Categorical}
    if isinstance(model, str):
        name = model.strip().lower().replace("_", "-").replace(" ", "-")
        if name in MODELS:
            _check_options(MODELS[name][0], options, name)
            return name, *MODELS[name]
        model = next((family for key, family in families.items() if key.lower() == name), model)
    if not isinstance(model, type) or model not in families.values():
        raise InvalidInput(
            f"the model must be one of {', '.join(map(repr, MODELS))}, or a family such as sb.Gamma without "
            f"parameters, not {model!r:.60}"
        )
    return (
        model.__name__,
        partial(_most_likely, model),
        f"{model.__name__} classes, by maximum likelihood",
    )


def fit(
    X: Any,
    y: Any,
    model: Any = "normal",
    priors: Any = None,
    *,
    loss: Any = None,
    reject: Any = None,
    **options: Any,
) -> FittedProblem:
    """Return the problem whose classes are estimated from the rows of ``X``, labelled by ``y``.

    ``model`` is "normal" (quadratic boundaries), "shared" (linear), "diagonal" (naive Bayes), "equal-means"
    (option ``mean``), "kde" (option ``bandwidth``), or a family such as ``sb.Gamma``. ``y`` may name a
    column. Priors are the class shares by default, and a list of them follows the sorted labels.

    >>> problem = fit({"length": [1, 2, 3, 5, 6, 7]}, ["short"] * 3 + ["tall"] * 3)
    >>> problem.x, problem.boundaries, problem.winners, problem.error
    (length, (4,), ('short', 'tall'), Phi(-2))
    """
    name, estimate, description = _model(model, options)
    table, labels = read_samples(X, y)
    classes = dict(zip(labels.classes, estimate(Moments(table, labels), **options)))
    priors = [fmpq(n, len(table)) for n in labels.counts] if priors is None else priors
    problem = Problem(classes, priors, variables=table.symbols, loss=loss, reject=reject)
    note = f"Fitted to {len(table):,} rows: {description}."
    return FittedProblem.of(problem, name, (table.values, labels.codes), table.named, note)
