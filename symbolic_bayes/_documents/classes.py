"""The one description of a class, for summaries and for derivations."""

from functools import singledispatch

import sympy
from sympy import Expr

from ..distributions.density import Density
from ..distributions.distribution import Distribution
from ..distributions.family import Family
from ..distributions.independent import Independent
from ..distributions.mixtures import Mixture
from ..distributions.vectors.normal import NormalInMatrices
from ..distributions.vectors.observations import Observations
from ..distributions.vectors.repeated import Repeated
from .model import Cell, Label, listed
from .plugins import load
from .rounding import parameter
from .terminal import plain

MAX_COMPONENTS = 4  # of a mixture or a product; more would not fit a row of a table
MAX_ENTRIES = 12  # of a vector
DESCRIPTIONS = {"normals": "distributions.multivariate.normal"}  # further ones, and of what


def described(law: Distribution, room: int = 120) -> Cell:
    """Return a cell that says what a class is, cut short past so many characters."""
    load(__package__, DESCRIPTIONS)
    cell = description(law)
    text = plain(cell)
    return cell if len(text) <= room else Label(f"{text[: room - 4]} ...")


@singledispatch
def description(law: Distribution) -> Cell:
    """Return a class in full. A type that registers nothing is shown by its ``repr``."""
    return Label(repr(law))


def call(name: str, arguments: dict[str, Cell]) -> Cell:
    """Return a cell such as Normal(mean=0, sd=1)."""
    pairs: list[Cell] = [[f"{key}=", value] for key, value in arguments.items()]
    return [f"{name}(", *listed(pairs, ", "), ")"]


def vector(entries: "list[Expr] | sympy.MatrixBase") -> Cell:
    """Return a cell such as [1, 0.5]."""
    return in_brackets([parameter(entry) for entry in entries])


def in_brackets(cells: list[Cell]) -> Cell:
    """Return a list, which ends in dots if it has more than ``MAX_ENTRIES``."""
    shown = cells if len(cells) <= MAX_ENTRIES else [*cells[:MAX_ENTRIES], "..."]
    return ["[", *listed(shown, ", "), "]"]


@description.register
def _family(law: Family) -> Cell:
    return call(type(law).__name__, dict(zip(law.names, map(parameter, law.parameters))))


@description.register
def _mixture(law: Mixture) -> Cell:
    if len(law.components) > MAX_COMPONENTS:
        return f"a mixture of {len(law.components):,} components"
    pieces: list[Cell] = []
    for weight, component in zip(law.weights, law.components):
        pieces += [" + ", parameter(weight), " × ", description(component)]
    return pieces[1:]


@description.register
def _independent(law: Independent) -> Cell:
    if law.dimension > 2 and len(set(law.components)) == 1:
        return [f"{law.dimension:,} observations of ", description(law.components[0])]
    parts = [description(component) for component in law.components[:MAX_COMPONENTS]]
    if len(law.components) > MAX_COMPONENTS:
        parts.append("...")
    return ["Independent([", *listed(parts, ", "), "])"]


@description.register
def _density(law: Density) -> Cell:
    return law.expr if law.domain is None else [law.expr, " on ", law.domain]


@description.register
def _in_matrices(law: NormalInMatrices) -> Cell:
    return call("MultivariateNormal", {"mean": law.mean, "covariance": law.covariance})


@description.register
def _repeated(law: Repeated | Observations) -> Cell:
    return [law.count, " observations of ", description(law.single)]
