"""The descriptions of classes whose point is a vector."""

from ..distributions.multivariate.normal import MultivariateNormal
from ..distributions.vectors.normal import NormalInMatrices
from ..distributions.vectors.repeated import Repeated
from .classes import MAX_ENTRIES, call, description, vector
from .model import Cell, listed


@description.register
def _normal(law: MultivariateNormal) -> Cell:
    # Only a corner is shown, and a large matrix is slow to write out in SymPy.
    corner = law if law.dimension <= MAX_ENTRIES else law.marginal(range(MAX_ENTRIES))
    rows = [vector(row) for row in corner.covariance.tolist()]
    covariance = ["[", *listed(rows, ", "), "]"]
    return call("MultivariateNormal", {"mean": vector(corner.mean), "covariance": covariance})


@description.register
def _in_matrices(law: NormalInMatrices) -> Cell:
    return call("MultivariateNormal", {"mean": law.mean, "covariance": law.covariance})


@description.register
def _repeated(law: Repeated) -> Cell:
    return [law.count, " observations of ", description(law.single)]
