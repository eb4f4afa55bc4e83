"""Orthogonal, simplex and biorthogonal signals in normal noise, however rotated or shifted."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import sympy
from sympy import Expr, S, Symbol

from ....._exact import matrices
from ....._exact.computed import fingerprint
from ....._exact.integrals import ParametricIntegral
from ....._exact.quantities import ZERO, Value, accurate_ball, from_expr, total
from ....._exact.special import Phi
from ....._numerics import arb, check_bits, fmpq
from ....._numerics.caching import cached_property
from ....._numerics.doubles import Indices
from .....distributions.distribution import Distribution
from .....distributions.multivariate.normal import MultivariateNormal
from ...patterns.constellation import Constellation, widened
from ...patterns.plain_error import all_equal
from ...reduction import coincide
from ...rule import Rule
from ..constant import ConstantDecision
from ..method import Method, Structured

MIN_SIGNALS = 4  # fewer lie in a plane, where the error has a closed form
SAME, ORTHOGONAL, OPPOSITE = 0, 1, 2  # each is the squared distance in units of 2*height**2


class CoherentSignals(Structured):
    """The means are as far apart as those at ``height`` along each axis, in standard normal noise.

    ``relations[i, j]`` is ``SAME``, ``ORTHOGONAL`` or ``OPPOSITE``. A biorthogonal set has both
    ends of each axis. A simplex is an orthogonal set, moved.
    """

    atom = "SignalError"
    classes: Sequence[MultivariateNormal]

    def __init__(
        self,
        classes: Sequence[Distribution],
        rule: Rule,
        relations: Indices,
        energy: Value,
        misfit: float,
    ) -> None:
        super().__init__(classes, rule)
        self.relations, self.misfit = relations, misfit
        self.height = matrices.real_root(matrices.short_expr(energy))
        self.is_biorthogonal = bool((relations == OPPOSITE).any())
        self.name = "biorthogonal signals" if self.is_biorthogonal else "orthogonal signals"
        self.has_formula = not misfit
        self._probability = cache(self._find_probability)

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Method | None:
        if not MIN_SIGNALS <= len(classes) <= 2 * classes[0].dimension:
            return None
        if (constellation := Constellation.of(classes)) is None:
            return None
        relations = _relations(constellation)
        if relations is None or rule.gains is None or not all_equal(rule.gains):
            return None
        if (energy := _exact_energy(constellation, relations)) is not None:
            return cls(classes, rule, relations, energy, 0.0)
        if constellation.has_symbols:
            return None
        unit = constellation.squares.sum() / relations.sum()
        misfit = constellation.misfit(unit * relations)
        method = cls(classes, rule, relations, fmpq(*unit.as_integer_ratio()) / 2, misfit)
        return None if method._symbols else method

    @cached_property
    def _fingerprint(self) -> str:
        return fingerprint(self.height, self.relations.tolist(), self.rule.own)

    @cached_property
    def _variable(self) -> Symbol:
        taken = {symbol.name for symbol in self._symbols}
        return Symbol(next((name for name in "tuvw" if name not in taken), "t_0"), real=True)

    def _integrand(self, relation: int) -> Expr:
        """Return the density that the winning output is t, and that all the rest are lower."""
        t, height, count = self._variable, self.height, len(self.classes)
        if not self.is_biorthogonal:
            if relation == SAME:
                return _phi(t - height) * Phi(t) ** (count - 1)
            return _phi(t) * Phi(t - height) * Phi(t) ** (count - 2)
        within = sympy.erf(t / sympy.sqrt(2))  # the probability that an output of noise is smaller
        if relation == ORTHOGONAL:
            return _phi(t) * (Phi(t - height) - Phi(-t - height)) * within ** (count // 2 - 2)
        return _phi(t - height if relation == SAME else t + height) * within ** (count // 2 - 1)

    def _find_probability(self, relation: int) -> Expr:
        """Return the probability of naming one given signal, so related to that which was sent."""
        low = S.Zero if self.is_biorthogonal else -S.Infinity
        integral = ParametricIntegral(self._integrand(relation), (self._variable, low, S.Infinity))
        return integral / sympy.sqrt(2 * sympy.pi)

    def _sum(self, weights: np.ndarray) -> Expr:
        square, terms = weights[:, self.rule.own], []
        for relation in np.unique(self.relations).tolist():
            own = square[self.relations == relation]
            weight = matrices.short_expr(total(list(own[own != 0])))
            if weight != 0:
                terms.append(weight * self._probability(relation))
        return sympy.Add(*terms)

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        self._needs_numbers("the digits of this error depend on the symbols")
        check_bits(bits)
        return widened(accurate_ball(from_expr(self._sum(weights)), bits), self.misfit, bits)

    def formula(self, weights: np.ndarray) -> Expr:
        if self.misfit:
            return super().formula(weights)
        is_even = all_equal(weights[:, self.rule.own].sum(axis=0))
        if not is_even and self._all_coincide:  # if even, it matters not which class is named
            return ConstantDecision(self.classes, self.rule).formula(weights)
        return self._sum(weights)

    @cached_property
    def _all_coincide(self) -> bool:
        """Whether symbols make the height 0 in this case."""
        return bool(self.height.free_symbols) and coincide(self.classes[:2])

    def entry(self, i: int, j: int) -> Expr:
        if j not in self.rule.own:
            return S.Zero
        if self._all_coincide:
            return S(int(j == self.rule.own[0]))
        relation = int(self.relations[i, self.rule.own.index(j)])
        return self._rounded_entries[relation] if self.misfit else self._probability(relation)

    @cached_property
    def _rounded_entries(self) -> dict[int, Expr]:
        relations = dict(zip(self.relations[0].tolist(), self.rule.own))
        return {own: self.formula(self.rule.single(0, j)) for own, j in relations.items()}


def _phi(t: Expr) -> Expr:
    """Return the standard normal density, without its constant."""
    return sympy.exp(-(t**2) / 2)


def _relations(constellation: Constellation) -> Indices | None:
    """Return how each two signals are related, if they nearly form one of these sets."""
    unit = constellation.least_square
    relations = np.rint(np.minimum(constellation.squares / unit, OPPOSITE)).astype(np.intp)
    opposites = (relations == OPPOSITE).sum(axis=1)
    is_regular = not opposites.any() or ((opposites == 1).all() and len(relations) > MIN_SIGNALS)
    return relations if is_regular and constellation.fits(unit * relations.astype(float)) else None


def _exact_energy(constellation: Constellation, relations: Indices) -> Value | None:
    """Return the squared height, if the signals are related just so."""
    units = relations[0] + relations[:, :1] - relations  # inner products, over the squared height
    energy = ZERO
    for count in (MIN_SIGNALS, len(relations)):  # a few show at once if they were rounded
        some = list(range(1, count))
        products = constellation.exact_inner_products(some, some)
        if products is None:
            return None
        own = units[np.ix_(some, some)]
        energy = products[0, 0] / int(own[0, 0])
        for multiple in np.unique(own).tolist():
            if not all_equal(np.append(products[own == multiple], [energy * multiple])):
                return None
    return energy
