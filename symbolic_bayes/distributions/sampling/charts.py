"""Coordinates in which doubles can tell apart the points of a class.

Beta(0.1, 0.1) has a hundredth of its mass within one rounding error of 1, and Normal(10**18, 10)
has all of it within one of its mean. A chart of an axis subtracts an exact origin, and stretches
the neighbourhood of each such pole. The Bayes error is the same in any chart that classes share.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from ..._exact.quantities import (
    BASE_BITS,
    HALF,
    ONE,
    ZERO,
    Value,
    as_fraction,
    log,
    rough_ball,
    sign,
    to_double,
    to_expr,
)
from ..._inputs.values import to_value
from ..._numerics import fmpq, precision
from ..._numerics.arithmetic import log_sum
from ..._numerics.caching import cached_property
from ..._numerics.doubles import Doubles
from ...errors import Undecided
from ..distribution import Distribution
from ..independent import Independent
from ..mixtures import Mixture, leaves
from ..multivariate.elliptical import Elliptical
from ..multivariate.normal import MultivariateNormal
from ..univariate import Univariate
from .samplers import Choice, Product, Sampler, by_rejection
from .staircase import MANY_KERNELS, Staircase, anchors_of

NARROW = fmpq(1, 10**6)  # a class this narrow, relative to its location, is moved to the origin
REACH = 1e-9  # relative to a pole's location: within it the density is a power of the distance
REACH_OF_ZERO = 1e-200  # doubles resolve a pole at 0 until they underflow
NEGLIGIBLE = 1e-7  # less mass than this, beside a pole or far out, cannot move an estimate
FAR_COUNT = 2**40  # a count below this keeps its whole steps, and room to spare, in doubles
MOST = 0.99  # of the mass, that must be that narrow
POLE_EXPONENT = 0.9  # mass that grows from an end as a lower power of the distance marks a pole
FURTHEST = 1e300  # near the largest double


class Simulated(Protocol):
    """What a simulation needs of a class."""

    @property
    def dimension(self) -> int: ...

    @property
    def sampler(self) -> Sampler: ...

    def log_densities(self, columns: Doubles) -> Doubles: ...


class StretchedPole(NamedTuple):
    """A point u*reach from ``location``, for u below 1, stands for one u**power*reach from it."""

    location: Value
    reach: float  # negative on the left of the pole
    power: float

    def fractions(self, row: Doubles) -> tuple[np.ndarray, Doubles]:
        """Return which points are within reach, and their u."""
        u = (row - to_double(self.location)) / self.reach
        inside = (u >= 0) & (u < 1)
        return inside, np.maximum(u[inside], np.finfo(float).eps)


class AxisChart(NamedTuple):
    """The origin of one axis, and its poles, measured from that origin."""

    origin: Value
    poles: list[StretchedPole]

    @property
    def is_plain(self) -> bool:
        return not self.poles and self.origin is ZERO

    def original(self, row: Doubles) -> Doubles:
        """Return points in the user's coordinates, as nearly as doubles can."""
        row = row.copy()
        for pole in self.poles:
            inside, u = pole.fractions(row)
            row[inside] = to_double(pole.location) + pole.reach * u**pole.power
        return row + to_double(self.origin)


def in_common_chart(classes: Sequence[Distribution]) -> Sequence[Simulated]:
    """Return the classes in coordinates that suit them all: as they are, if those do."""
    products = [product for law in classes for product in leaves(law)]
    require_within_doubles(products)
    factors = [product.components for product in products if isinstance(product, Independent)]
    if len(factors) < len(products):
        return classes
    charts = [_chart_for(list(dict.fromkeys(axis))) for axis in zip(*factors)]
    if all(chart.is_plain for chart in charts):
        return classes
    return [_charted(law, charts) for law in classes]


def require_within_doubles(products: Sequence[Distribution]) -> None:
    """Refuse classes whose tails are so heavy that a simulation would lose some of their mass."""
    reaches: dict[Distribution, float] = {}
    for product in products:
        if isinstance(product, Independent):
            reaches |= dict.fromkeys(product.components, FURTHEST)
        elif isinstance(product, Elliptical) and not isinstance(product, MultivariateNormal):
            reaches[product.on_line(ZERO, ONE)] = FURTHEST**0.5  # its points are squared
    for law, reach in reaches.items():
        if isinstance(law, Univariate) and _mass_beyond(law, reach) > NEGLIGIBLE:
            raise Undecided(
                f"{law!r:.200} has mass beyond the largest doubles, which a simulation cannot "
                "reach; use error_value, or take the logarithm of that coordinate"
            )


def _mass_beyond(law: Univariate, reach: float) -> float:
    """Return the mass beyond a distance from 0, unless the density there shows it to be nothing."""
    with np.errstate(all="ignore"):
        masses = np.exp(law.log_densities(np.array([[-reach, reach]])) + np.log(reach))
    if not (masses > NEGLIGIBLE**4).any():
        return 0.0
    with precision(BASE_BITS):
        return 1 - to_double(law.mass_between(to_value(-reach), to_value(reach)))


def draw_on_line(law: Univariate, count: int, rng: np.random.Generator) -> Doubles:
    """Return independent points of one class, as a 1 by n array."""
    chart = _chart_for([law])
    sampler = law.sampler if chart.is_plain else _OnAxis(law, chart).sampler
    return chart.original(by_rejection(sampler, 1, count, rng)[0])[None]


def _chart_for(laws: Sequence[Univariate]) -> AxisChart:
    parts = [leaf for law in laws for leaf in leaves(law) if isinstance(leaf, Univariate)]
    parts = [leaf for leaf in parts if len(leaf.terms) < MANY_KERNELS]
    with precision(BASE_BITS):
        origin = next((centre for leaf in parts for centre in _far_centres(leaf)), ZERO)
        poles: dict[tuple[float, float], StretchedPole] = {}
        for leaf in parts:
            for pole in [] if leaf.discrete else _poles(leaf, origin):
                key = to_double(pole.location), pole.reach
                if key not in poles or poles[key].power < pole.power:
                    poles[key] = pole
    return AxisChart(origin, list(poles.values()))


def _far_centres(law: Univariate) -> Iterator[Value]:
    """Yield each point that has most of the mass within a tiny fraction of its own size."""
    marks = [mark for _, kernel in law.terms for mark in (*kernel.breakpoints(), kernel.low)]
    for mark in marks:
        if isinstance(mark, float) or abs(to_double(mark)) < (FAR_COUNT if law.discrete else 1):
            continue
        centre = to_value(round(to_double(mark))) if law.discrete else mark
        radius = as_fraction(to_value(abs(to_double(mark)))) * NARROW
        radius = fmpq(radius.ceil()) if law.discrete else radius
        if to_double(law.mass_between(centre - radius, centre + radius)) > MOST:
            yield centre


def _poles(law: Univariate, origin: Value) -> Iterator[StretchedPole]:
    for _, kernel in law.terms:
        for end, side in ((kernel.low, 1), (kernel.high, -1)):
            if isinstance(end, float):
                continue
            reach = side * (REACH * abs(to_double(end - origin)) or REACH_OF_ZERO)
            if rough_ball(_mass_beside(law, end, to_value(reach))) < NEGLIGIBLE:
                continue  # its digits could cancel, and cost more than quadrature can give
            log_mass, exponent = _power_law(law, end, reach)
            if log_mass > np.log(NEGLIGIBLE) and exponent < POLE_EXPONENT:
                yield StretchedPole(end - origin, reach, 1 / exponent)


def _mass_beside(law: Univariate, location: Value, step: Value) -> Value:
    ends = (location, location + step) if sign(step) > 0 else (location + step, location)
    return law.mass_between(*ends)


def _power_law(law: Univariate, location: Value, reach: float) -> tuple[float, float]:
    """Return log(m) and k such that the mass within u*reach of a location is about m*u**k."""
    logs = []
    for step in (to_value(reach), to_value(reach) * HALF):
        mass = _mass_beside(law, location, step)
        if not sign(mass):
            return -np.inf, 1.0
        logs.append(to_double(log(mass)))
    return logs[0], (logs[0] - logs[1]) / np.log(2)


class _OnAxis:
    """One class on the line, in a chart."""

    dimension = 1

    def __init__(self, law: Univariate, chart: AxisChart) -> None:
        self.law, self.poles = law - to_expr(chart.origin), chart.poles
        with precision(BASE_BITS):
            self.power_laws = [
                _power_law(law, pole.location + chart.origin, pole.reach) for pole in chart.poles
            ]

    def log_densities(self, columns: Doubles) -> Doubles:
        logs = self.law.log_densities(columns)
        for pole, (log_mass, exponent) in zip(self.poles, self.power_laws):
            inside, u = pole.fractions(columns[0])
            power = exponent * pole.power
            logs[inside] = log_mass + np.log(power / abs(pole.reach)) + (power - 1) * np.log(u)
        return logs

    @cached_property
    def sampler(self) -> Sampler:
        borders = [to_double(pole.location) + pole.reach for pole in self.poles]
        anchors = np.append(anchors_of(self.law), borders)
        return Staircase(self.log_densities, anchors, self.law.discrete)


@dataclass(frozen=True)
class _ChartedProduct:
    parts: Sequence[Simulated]

    @property
    def dimension(self) -> int:
        return len(self.parts)

    @property
    def sampler(self) -> Sampler:
        return Product([part.sampler for part in self.parts])

    def log_densities(self, columns: Doubles) -> Doubles:
        return np.sum([part.log_densities(row[None]) for part, row in zip(self.parts, columns)], 0)


@dataclass(frozen=True)
class _ChartedMixture:
    weights: Doubles
    parts: Sequence[Simulated]

    @property
    def dimension(self) -> int:
        return self.parts[0].dimension

    @property
    def sampler(self) -> Sampler:
        return Choice(self.weights, [part.sampler for part in self.parts])

    def log_densities(self, columns: Doubles) -> Doubles:
        logs = np.stack([part.log_densities(columns) for part in self.parts])
        return log_sum(logs + np.log(self.weights)[:, None])


def _charted(law: Distribution, charts: Sequence[AxisChart]) -> Simulated:
    if isinstance(law, Mixture):
        return _ChartedMixture(
            np.array(law.weights, float), [_charted(own, charts) for own in law.components]
        )
    if isinstance(law, Independent):
        return _ChartedProduct(
            [_charted(own, [chart]) for own, chart in zip(law.components, charts)]
        )
    assert isinstance(law, Univariate)
    return law if charts[0].is_plain else _OnAxis(law, charts[0])
