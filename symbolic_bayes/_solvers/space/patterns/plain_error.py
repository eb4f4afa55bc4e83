"""The error under the 0-1 loss, and the sums of probabilities that are multiples of it."""

from typing import NamedTuple

import numpy as np

from ...._exact import matrices
from ...._exact.quantities import ONE, Value, less, total
from ..rule import Rule


class Multiple(NamedTuple):
    """``constant`` plus ``scale`` times the error, under priors in proportion to the gains."""

    constant: Value
    scale: Value


def plain_rule(gains: np.ndarray) -> Rule:
    """Return the rule of least error, for priors in proportion to some gains."""
    whole = total(list(gains))
    return Rule.plain([matrices.simplified(ONE * gain / whole) for gain in gains])


def as_multiple_of_error(weights: np.ndarray, rule: Rule) -> Multiple | None:
    """Return a sum of probabilities in terms of the error, if it can be. Ties do not change it."""
    assert rule.gains is not None
    square, regrets = weights[:, rule.own], []
    for i, row in enumerate(square):
        mistakes = np.delete(row, i)
        if not all_equal(mistakes):
            return None
        regrets.append(ONE * (mistakes[0] - row[i]) / rule.gains[i])
    if not all_equal(np.array(regrets, object)) or not less(0, regrets[0]):
        return None
    scale = matrices.simplified(regrets[0] * total(list(rule.gains)))
    return Multiple(total(list(square.diagonal())), scale)


def all_equal(values: np.ndarray) -> bool:
    """Whether some exact values are all the same, whatever their symbols stand for."""
    first = values.flat[0]
    return all(matrices.vanishes(value - first) for value in values[values != values.flat[:1]])
