"""Where the points of a simulation come from, and what each of them is worth."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...._numerics.doubles import Doubles
from ....distributions.distribution import Distribution
from ....distributions.independent import Independent
from ....distributions.multivariate.elliptical import Elliptical
from ....distributions.sampling.charts import Simulated
from ....distributions.sampling.samplers import Choice, Sampler, open_uniforms
from ....errors import Undecided
from .. import sobol
from ..sobol import MAX_WORK, Goal
from .parts import Parts, finite_log_densities

TRIAL_POINTS, TRIAL_WORK = 1024, 1e7  # enough to tell whether an error is rare
MAX_DISTINCT_LAWS = 1000  # of coordinates; each takes some milliseconds to prepare
MAX_MATRIX_WORK = 1e11  # classes times the cube of the dimension, to invert their roots
MATRIX_SPEED = 400  # multiplications in a product of matrices that count as one operation


class Component(NamedTuple):
    """A part of a proposal: its mass, and the law in whose coordinates it is drawn."""

    mass: float
    home: int
    sampler: Sampler


class Batch(NamedTuple):
    """Some points, and the log density of each part at them.

    ``top`` is the log of the largest weighted density of a class, and ``weighted`` has each of
    those over the largest.
    """

    points: Doubles
    logs: Doubles
    top: Doubles
    weighted: Doubles


# From the classes' log densities and ``Batch.weighted``, to a number at each point.
Numerator = Callable[[Doubles, Doubles], Doubles]


@dataclass(frozen=True)
class Proposal:
    """A sum of components. ``density`` returns its height, over exp(``Batch.top``)."""

    parts: Parts
    components: Sequence[Component]
    density: Callable[[Batch], Doubles]

    @property
    def mass(self) -> float:
        """The integral of the density."""
        return sum(component.mass for component in self.components)

    @property
    def dimension(self) -> int:
        """The number of coordinates that are drawn."""
        return self.parts.charts[0][0].dimension

    def integrand(self, numerator: Numerator) -> Callable[[Doubles], Doubles]:
        """Return a function on the unit cube whose mean is the integral of a numerator."""
        charts, mass = self.parts.charts, self.mass
        by_chart: dict[int, list[Component]] = {}
        for component in self.components:
            if component.mass > 0:
                by_chart.setdefault(id(charts[component.home]), []).append(component)
        samplers = [
            _Weighted(self, charts[own[0].home], _mixed(own), numerator)
            for own in by_chart.values()
        ]
        masses = [sum(component.mass for component in own) for own in by_chart.values()]
        sampler = Choice(np.array(masses), samplers)
        return lambda uniforms: mass * np.asarray(sampler.draw(uniforms)[1])

    def trial(self, numerator: Numerator, rng: np.random.Generator) -> float:
        """Return the integral of a numerator roughly, from a few random points."""
        count = int(min(TRIAL_POINTS, TRIAL_WORK / cost_of_point(self.parts.charts[0]) + 1))
        return float(self.integrand(numerator)(open_uniforms((self.dimension, count), rng)).mean())

    def average(
        self, numerator: Numerator, goal: Goal, rng: np.random.Generator, max_work: float = MAX_WORK
    ) -> tuple[float, float]:
        """Return the integral of a numerator, and its standard error."""
        integrand, cost = self.integrand(numerator), cost_of_point(self.parts.charts[0])
        return sobol.average(integrand, self.dimension, self.mass, cost, goal, rng, max_work)


@dataclass(frozen=True)
class _Weighted:
    """A sampler whose weights are the integrand: a numerator over the density of the proposal."""

    proposal: Proposal
    chart: Sequence[Simulated]
    sampler: Sampler
    numerator: Numerator

    def draw(self, uniforms: Doubles) -> tuple[Doubles, Doubles]:
        parts = self.proposal.parts
        points, weights = self.sampler.draw(uniforms)
        logs = finite_log_densities(self.chart, points)
        class_logs = parts.class_logs(logs)
        weighted = class_logs + parts.log_priors[:, None]
        top = np.nan_to_num(weighted.max(axis=0), neginf=0)
        weighted = np.exp(weighted - top)
        proposed = self.proposal.density(Batch(points, logs, top, weighted))
        ratios = self.numerator(class_logs, weighted) / np.fmax(proposed, np.finfo(float).tiny)
        return points, ratios * weights


def _mixed(components: list[Component]) -> Choice:
    return Choice(np.array([part.mass for part in components]), [p.sampler for p in components])


def mixture(classes: Parts) -> Proposal:
    """Return the sum of the weighted densities."""
    components = [
        Component(prior, i, classes.charts[i][i].sampler)
        for i, prior in enumerate(np.exp(classes.log_priors).tolist())
    ]
    return Proposal(classes, components, lambda batch: batch.weighted.sum(axis=0))


def cost_of_point(laws: Sequence[Simulated]) -> int:
    """Return about the operations that it takes to draw a point and to evaluate the laws at it."""
    dimension = laws[0].dimension
    matrix_count = sum(isinstance(law, Elliptical) for law in laws)
    return (len(laws) + 3) * dimension + matrix_count * dimension**2 // MATRIX_SPEED


def check_setup(classes: Sequence[Distribution]) -> None:
    """Refuse classes that would take many seconds to give their first point."""
    products = (law for law in classes if isinstance(law, Independent))
    distinct = len({part for law in products for part in law.components})
    matrix_work = sum(law.dimension**3 for law in classes if isinstance(law, Elliptical))
    if distinct > MAX_DISTINCT_LAWS or matrix_work > MAX_MATRIX_WORK:
        raise Undecided(
            f"{len(classes)} such classes in {classes[0].dimension} dimensions are too large to "
            "simulate; keep fewer coordinates, with marginal"
        )
