"""Draw labelled points from a problem."""

import numpy as np

from .._exact.quantities import no_closed_form, symbols_in, to_double
from .._inputs.options import read_seed, read_whole_number
from .._inputs.tables import labelled
from .._solvers.spec import ProblemSpec
from ..distributions.distribution import MAX_SAMPLED


def sample(spec: ProblemSpec, size: object, seed: object) -> tuple[np.ndarray, np.ndarray]:
    """Return independent points as rows, and their labels."""
    parts = (*(law.free_symbols for law in spec.classes), *map(symbols_in, spec.priors))
    if symbols := set().union(*parts):
        raise no_closed_form(symbols, "a sample needs numbers")
    count = read_whole_number(size, "size", most=MAX_SAMPLED // spec.dimension)
    rng = read_seed(seed)
    indices = rng.choice(len(spec.labels), count, p=list(map(to_double, spec.priors)))
    counts = np.bincount(indices, minlength=1).tolist()
    by_class = np.concatenate(
        [
            law.sample(own, rng).reshape(own, spec.dimension)
            for law, own in zip(spec.classes, counts)
        ]
    )
    points = np.empty_like(by_class)
    points[np.argsort(indices, kind="stable")] = by_class
    return points, labelled(indices, spec.labels)
