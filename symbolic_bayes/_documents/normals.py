"""The description of a normal class in several dimensions, apart because it loads NumPy."""

from ..distributions.multivariate.normal import MultivariateNormal
from .classes import MAX_ENTRIES, call, description, in_brackets, vector
from .model import Cell


@description.register
def _normal(law: MultivariateNormal) -> Cell:
    # Only a corner is shown, and a large matrix is slow to write out in SymPy.
    size = MAX_ENTRIES + 1  # the last becomes the dots
    corner = law if law.dimension <= size else law.marginal(range(size))
    covariance = in_brackets([vector(row) for row in corner.covariance.tolist()])
    return call("MultivariateNormal", {"mean": vector(corner.mean), "covariance": covariance})
