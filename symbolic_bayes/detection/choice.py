"""The kinds of hypotheses, in the order in which they are tried."""

from .._solvers.spec import ProblemSpec
from .apart import ApartHypotheses
from .bayes_rules import BayesRuleHypotheses
from .hypotheses import Hypotheses
from .line import LineHypotheses
from .normals import NormalHypotheses
from .products import ProductHypotheses

KINDS: list[type[Hypotheses]] = [
    LineHypotheses,
    ApartHypotheses,
    NormalHypotheses,
    ProductHypotheses,
    BayesRuleHypotheses,  # it takes any classes
]


def hypotheses_of(spec: ProblemSpec) -> Hypotheses:
    """Return two classes as the first kind of hypotheses that takes them."""
    return next(filter(None, (kind.attempt(spec) for kind in KINDS)))
