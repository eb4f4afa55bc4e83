"""The kinds of hypotheses, in the order in which they are tried."""

from .._solvers.spec import ProblemSpec
from ..errors import InvalidInput
from .hypotheses import Hypotheses
from .line import LineHypotheses
from .normals import NormalHypotheses
from .products import ProductHypotheses

KINDS: list[type[Hypotheses]] = [LineHypotheses, NormalHypotheses, ProductHypotheses]


def hypotheses_of(spec: ProblemSpec) -> Hypotheses:
    """Return two classes as the first kind of hypotheses that takes them."""
    for kind in KINDS:
        if (hypotheses := kind.attempt(spec)) is not None:
            return hypotheses
    raise InvalidInput(
        "in several dimensions, detection is for two normal classes, or for two with independent "
        "coordinates; reduce others to one statistic first"
    )
