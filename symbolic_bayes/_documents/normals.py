"""The description of a normal class in several dimensions, apart because it loads NumPy."""

from ..distributions.multivariate.normal import MultivariateNormal
from .classes import MAX_ENTRIES, call, description, vector
from .model import Cell, listed


@description.register
def _normal(law: MultivariateNormal) -> Cell:
    # Only a corner is shown, and a large matrix is slow to write out in SymPy.
    corner = law if law.dimension <= MAX_ENTRIES else law.marginal(range(MAX_ENTRIES))
    rows = [vector(row) for row in corner.covariance.tolist()]
    covariance = ["[", *listed(rows, ", "), "]"]
    return call("MultivariateNormal", {"mean": vector(corner.mean), "covariance": covariance})
