"""A class given by a formula that is not recognised, and the search for where its mass lies."""

import contextlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial

import numpy as np
import sympy
from sympy import Expr, S, Symbol

from ..._arrays.compiler import ArrayFunction
from ..._exact.forms import substitute
from ..._exact.quantities import Value, from_expr, log, to_double, to_expr
from ..._inputs.numbers import exact_coordinates
from ..._numerics.caching import cached_property
from ...errors import InvalidInput
from ..density import Density
from ..distribution import Bump, Distribution, on_support, restricted
from ..sampling.samplers import open_uniforms
from .proposals import ImportanceSampler, StudentProposal, fitted_proposal

TRIAL_POINTS = 20_000  # at which the sign and the mass of a formula are checked
SPIKE_RATIO = 4  # a peak so many times narrower than the rest needs a proposal of its own
BUMP_WIDENING = 1.3  # a fitted width is rough, and too wide a bump only costs time
FAR_TAIL = 1e-6  # of a proposal: the sign is not checked beyond, where doubles may overflow
NEGATIVE_ROUNDING = 1e-12  # of the largest value: a smaller negative one may be a rounded 0


class JointDensity(Distribution):
    """``expr`` of ``variables``, which is 0 off its support, over its mass."""

    # For a formula with parameters: checks it, once they have values.
    reread: Callable[[Density], Distribution]

    def __init__(
        self, expr: Expr, variables: tuple[Symbol, ...], formula_mass: Expr = S.One
    ) -> None:
        self.expr, self.variables, self.formula_mass = expr, variables, formula_mass

    @property
    def dimension(self) -> int:
        return len(self.variables)

    def __repr__(self) -> str:
        return f"Density({self.density(*self.variables)})"

    @property
    def _key(self) -> Hashable:
        return self.expr, self.variables, self.formula_mass

    @property
    def free_symbols(self) -> set[Symbol]:
        return self.expr.free_symbols - set(self.variables)

    def substituted(self, values: Mapping[Symbol, Expr]) -> Distribution:
        if not (values := {s: value for s, value in values.items() if s in self.free_symbols}):
            return self
        return self.reread(Density(substitute(self.expr, values), self.variables))

    def shifted(self, origin: Sequence[Value]) -> "JointDensity":
        moves = {x: x + to_expr(own) for x, own in zip(self.variables, origin)}
        return JointDensity(substitute(self.expr, moves), self.variables, self.formula_mass)

    def density(self, *point: Expr) -> Expr:
        formula, support = on_support(
            substitute(self.expr, dict(zip(self.variables, exact_coordinates(point))))
        )
        return restricted(formula / self.formula_mass, support)

    @cached_property
    def _function(self) -> ArrayFunction:
        return ArrayFunction(self.expr, self.variables)

    def _logs(self, columns: np.ndarray) -> np.ndarray:
        logs = self._function.log(columns)
        return np.where(np.isnan(logs), -np.inf, logs)

    def log_densities(self, columns: np.ndarray) -> np.ndarray:
        return self._logs(columns) - self._log_mass

    @cached_property
    def _log_mass(self) -> float:
        return to_double(log(from_expr(self.formula_mass)))

    @cached_property
    def _proposals(self) -> list[StudentProposal]:
        """One proposal for each term of a sum of positive terms, or else one for the whole."""
        formula, support = on_support(self.expr)
        factor, rest = formula.as_independent(*self.variables, as_Add=False)
        terms = sympy.Add.make_args(rest)
        are_added = len(terms) > 1 and not any(term.could_extract_minus_sign() for term in terms)
        if are_added and support is S.true:
            with contextlib.suppress(InvalidInput):  # the terms may be no densities on their own
                parts = [JointDensity(term * factor, self.variables) for term in terms]
                return [found for part in parts for found in part._proposals]
        hints = [_hints(self.expr, x) for x in self.variables]
        with np.errstate(all="ignore"):
            return [fitted_proposal(self._logs, hints, self.expr)]

    @cached_property
    def _spikes(self) -> list[StudentProposal]:
        """A proposal for each narrow peak or dip that a part of some sum in the formula makes."""
        terms = (term for part in self.expr.atoms(sympy.Add) for term in part.args)
        shapes = {
            factor
            for term in terms
            for factor in sympy.Mul.make_args(term)
            if factor.has(*self.variables) and _may_peak(factor)
        }
        widths = np.array([found.root.diagonal() for found in self._proposals])
        spikes = []
        for shape in sorted(shapes, key=sympy.default_sort_key):
            logs = partial(_tempered, ArrayFunction(shape, self.variables), self._proposals[0])
            with contextlib.suppress(InvalidInput), np.errstate(all="ignore"):
                found = fitted_proposal(logs, [_hints(shape, x) for x in self.variables], shape)
                if (SPIKE_RATIO * found.root.diagonal() < widths).any():
                    spikes.append(found)
        return spikes

    @cached_property
    def sampler(self) -> ImportanceSampler:
        return ImportanceSampler(self._proposals + self._spikes, self.log_densities)

    @property
    def bumps(self) -> list[Bump]:
        roots = ((found.mean, BUMP_WIDENING * found.root) for found in self.sampler.proposals)
        return [
            Bump(mean[0], root[0, 0], mean[1], root[1, 0] / root[0, 0], root[1, 1])
            for mean, root in roots
        ]

    def estimated_mass(self) -> tuple[float, float]:
        """Return the mass by importance sampling, and its standard error."""
        uniforms = open_uniforms((self.dimension, TRIAL_POINTS), np.random.default_rng(0))
        weights = np.asarray(self.sampler.draw(uniforms)[1])
        return float(weights.mean()), float(weights.std() / np.sqrt(TRIAL_POINTS))

    def check_sign(self) -> None:
        """Refuse a formula that is negative or undefined at any of many points round its mass."""
        shape = self.dimension, TRIAL_POINTS
        uniforms = np.random.default_rng(0).uniform(FAR_TAIL, 1 - FAR_TAIL, shape)
        points = self.sampler.draw(uniforms)[0]
        values, logs = self._function.value(points), self._function.log(points)
        with np.errstate(all="ignore"):
            wrong = np.isnan(logs) & ~(values >= -NEGATIVE_ROUNDING * np.exp(np.nanmax(logs)))
        if wrong.any():
            where = points[:, wrong.argmax()].round(3).tolist()
            raise InvalidInput(
                f"{str(self.expr)[:200]} is negative or undefined at {where}; "
                "correct it, or give it a support"
            )


def _may_peak(factor: Expr) -> bool:
    return isinstance(factor, sympy.exp | sympy.sech) or bool(
        factor.is_Pow and not factor.exp.is_positive
    )


def _tempered(shape: ArrayFunction, envelope: StudentProposal, columns: np.ndarray) -> np.ndarray:
    return np.asarray(shape.log(list(columns)), float) + envelope.log_densities(columns)


def _hints(expr: Expr, x: Symbol) -> list[float]:
    """Return 0, and the root or vertex of each line and parabola in x that the formula holds."""
    hints = [0.0]
    for part in sympy.preorder_traversal(expr):
        part = part.lhs - part.rhs if part.is_Relational else part
        if part.is_Add and part.has(x) and part.is_polynomial(*part.free_symbols):
            line = part.xreplace(dict.fromkeys(part.free_symbols - {x}, 0))
            for curve in (line, line.diff(x)):
                if (slope := curve.diff(x)).is_number and slope != 0:
                    hints.append(float(-curve.xreplace({x: 0}) / slope))
    return sorted(set(hints))
