"""The facade: checks its input once, and picks the engine.

An engine is built from a ``ProblemSpec`` and has ``g_max``, ``regions``, ``error``, ``risk``, ``confusion``,
``proved``, ``error_value(digits)`` and ``error_estimate(tolerance, seed)``. For an n by d array of finite
doubles, its ``decide`` gives places in ``spec.decisions`` and its ``posteriors`` an n by k array.
In one dimension it also has ``boundaries``, ``winners``, ``cases`` and ``error_by_quadrature(digits)``.
"""

import numbers
from collections.abc import Callable, Hashable
from dataclasses import replace
from fractions import Fraction
from operator import attrgetter
from typing import Any, NoReturn

import sympy
from sympy import Expr, Float, Symbol

from ._exact.containers import in_each_case
from ._exact.quantities import BASE_BITS, HALF, to_expr
from ._inputs.numbers import exact
from ._numerics import precision
from ._numerics.caching import cached_property
from ._solvers.ends import with_ends
from ._solvers.line.solution import Case, Solution
from ._solvers.pointwise import boundary_equation, decision_at, discriminant, posterior_at
from ._solvers.reading import read_spec
from ._solvers.spec import ProblemSpec
from .errors import InvalidInput


class Problem:
    """Classes with priors, and the rule of least risk for telling them apart.

    ``classes`` is a list, or a mapping from label to class; ``priors`` likewise, and equal by default.
    ``loss[i][j]`` is the cost of deciding j when the truth is i, and ``reject`` the cost of not deciding.
    ``normalize=True`` rescales priors and formulas that do not add up to 1.

    >>> import symbolic_bayes as sb
    >>> p = sb.Problem([sb.Exponential(2), sb.Exponential(1)])
    >>> p.boundaries, p.winners, p.error
    ((log(2),), (0, 1), 3/8)
    """

    spec: ProblemSpec

    def __init__(
        self,
        classes: Any,
        priors: Any = None,
        *,
        variables: Any = None,
        loss: Any = None,
        reject: Any = None,
        normalize: bool = False,
    ) -> None:
        vars(self)["spec"] = read_spec(classes, priors, variables, loss, reject, normalize)

    @classmethod
    def from_weighted(
        cls, weighted: Any, normalize: bool = False, *, variables: Any = None
    ) -> "Problem":
        """Return the problem of g_i = q_i f_i; each prior is the mass of its g_i.

        >>> Problem.from_weighted(["piecewise(x > 0, exp(-x)/4)", "piecewise(x > 0, 3*exp(-4*x))"]).priors
        (1/4, 3/4)
        """
        return cls.from_spec(
            read_spec(weighted, None, variables, None, None, normalize, weighted=True)
        )

    @classmethod
    def from_spec(cls, spec: ProblemSpec) -> "Problem":
        """Return the problem for input that is already checked."""
        problem = object.__new__(cls)
        vars(problem)["spec"] = spec
        return problem

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise AttributeError("a Problem cannot be changed; make a new one, or use subs")

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "solution"}

    @cached_property
    def solution(self) -> Any:
        """The engine, which holds the records that derivations, pictures and code are rendered from."""
        if len(self.variables) > 1:
            from ._solvers.space.solution import solve

            return solve(self.spec)
        if self.spec.free_symbols:
            from ._solvers.line.parametric import ParametricLineSolution

            return ParametricLineSolution(self.spec, Solution)
        return Solution(self.spec)

    def _on_the_line(self, member: str) -> Any:
        if len(self.variables) > 1:
            raise InvalidInput(
                f"{member} is for one dimension; here use regions, boundary_equation or error_value"
            )
        return getattr(self.solution, member)

    @property
    def labels(self) -> tuple[Hashable, ...]:
        """The names of the classes."""
        return self.spec.labels

    @property
    def classes(self) -> tuple[Any, ...]:
        """The classes, in the order of ``labels``."""
        return self.spec.classes

    @property
    def priors(self) -> tuple[Expr, ...]:
        """The exact priors."""
        return tuple(map(to_expr, self.spec.priors))

    @property
    def variables(self) -> tuple[Symbol, ...]:
        """The coordinates of a point."""
        return self.spec.variables

    @property
    def x(self) -> Symbol:
        """The variable of a one-dimensional problem."""
        self._on_the_line("spec")
        return self.variables[0]

    @property
    def parameters(self) -> tuple[Symbol, ...]:
        """The symbols in the classes, priors and costs, by name."""
        return tuple(sorted(self.spec.free_symbols, key=str))

    @property
    def g_max(self) -> Expr:
        """The largest q_i f_i as a ``Piecewise``, and 0 off every support."""
        return self.solution.g_max

    @property
    def boundaries(self) -> Any:
        """The ascending points where the winner changes; if discrete, each new winner's first value."""
        return self._on_the_line("boundaries")

    @property
    def winners(self) -> tuple[Hashable, ...]:
        """The label on each cell between boundaries; None on a gap. Ties go to the earliest class."""
        return self._on_the_line("winners")

    @property
    def cases(self) -> tuple[Case, ...]:
        """Exclusive and exhaustive records with ``condition``, ``boundaries``, ``winners`` and ``error``."""
        return self._on_the_line("cases")

    @property
    def regions(self) -> dict[Hashable, Any]:
        """Where each label is decided: a SymPy set on the line, and a condition in several dimensions."""
        return dict(self.solution.regions)

    @property
    def arcs(self) -> tuple[Any, ...]:
        """Normal classes in the plane: the pieces of conic that really separate two regions."""
        return self._in_the_plane("arcs")

    @property
    def triple_points(self) -> tuple[Any, ...]:
        """Normal classes in the plane: the points where three or more regions meet."""
        return self._in_the_plane("triple_points")

    def _in_the_plane(self, member: str) -> Any:
        if len(self.variables) == 1:
            raise InvalidInput(f"{member} is for the plane; on the line use boundaries")
        return getattr(self.solution, member)

    @property
    def error(self) -> Expr:
        """The chance of naming a wrong class, as a formula."""
        return self._formula(attrgetter("error"))

    @property
    def risk(self) -> Expr:
        """The expected loss."""
        return self._formula(attrgetter("risk"))

    def _formula(self, member: Callable[[Any], Expr]) -> Expr:
        """On the line, the engine itself provides for chances of 0 and 1."""
        formula = member(self.solution)
        if len(self.variables) == 1 or not self.spec.free_symbols:
            return formula
        return with_ends(formula, self.spec, lambda spec: Problem.from_spec(spec)._formula(member))

    @property
    def confusion(self) -> sympy.Matrix:
        """Entry i, j is P(decide j | class i). With ``reject``, a last column holds the rejections."""
        if len(self.variables) == 1 or not self.spec.free_symbols:
            return sympy.Matrix(self.solution.confusion)
        shape = len(self.labels), len(self.spec.decisions)
        return sympy.Matrix(
            *shape, lambda i, j: self._formula(lambda engine: engine.confusion[i, j])
        )

    @property
    def overlap(self) -> Expr:
        """The integral of min(f_0, f_1) for two classes, without priors."""
        if len(self.labels) != 2:
            raise InvalidInput(
                f"overlap is for two classes, not {len(self.labels)}; make a Problem of the pair"
            )
        error = Problem.from_spec(
            replace(self.spec, priors=(HALF, HALF), loss=None, reject=None)
        ).error
        return in_each_case(lambda value: 2 * value, error)

    @property
    def proved(self) -> bool:
        """Whether the list of boundaries is proved complete."""
        return self.solution.proved

    def error_value(self, digits: int = 15) -> Float:
        """Return the error to so many significant digits, however small it is, without building formulas."""
        return self.solution.error_value(digits)

    def error_by_quadrature(self, digits: int = 15) -> Float:
        """Return the error again, by integrating the losing densities with mpmath."""
        return self._on_the_line("error_by_quadrature")(digits)

    def error_estimate(self, tolerance: float = 1e-4, seed: int = 0) -> Any:
        """Return ``.value`` and ``.standard_error``, the latter at most ``tolerance``, for any problem."""
        if not isinstance(tolerance, numbers.Real) or not float(tolerance) > 0:
            raise InvalidInput(f"tolerance must be a positive number, not {tolerance!r}")
        return self.solution.error_estimate(tolerance, seed)

    def discriminant(self, label: Hashable) -> Expr:
        """Return log(q f) for one class."""
        return discriminant(self.spec, label)

    def boundary_equation(self, first: Hashable, second: Hashable) -> sympy.Eq:
        """Return the equation of the points where two decisions are equally good, on the supports of both."""
        return boundary_equation(self.spec, first, second)

    def _exact_point(self, point: Any) -> tuple[Expr, ...] | None:
        """Return the coordinates of a single point given in SymPy, in fractions or as text."""
        listed = len(self.variables) > 1 and isinstance(
            point, list | tuple | sympy.Tuple | sympy.MatrixBase
        )
        parts = list(point) if listed else [point]
        if len(parts) == len(self.variables) and any(
            isinstance(part, Expr | Fraction | str) for part in parts
        ):
            return (
                None
                if isinstance(parts[0], sympy.MatrixBase)
                else tuple(exact(p, "a point") for p in parts)
            )
        return None

    def classify(self, points: Any) -> Any:
        """Return the label of one point, or an array of labels for an array or DataFrame of points."""
        from ._inputs.points import labelled, read_points

        if point := self._exact_point(points):
            return self.spec.decisions[decision_at(self.spec, point)]
        array, single = read_points(points, self.variables)
        places = self.solution.decide(array)
        return self.spec.decisions[places[0]] if single else labelled(places, self.spec.decisions)

    def posterior(self, points: Any) -> Any:
        """Return P(class | point): a row for each point, and exact for a SymPy point."""
        from ._inputs.points import read_points

        if point := self._exact_point(points):
            return posterior_at(self.spec, point)
        array, single = read_points(points, self.variables)
        return self.solution.posteriors(array)[0 if single else ...]

    def subs(self, values: Any, value: Any = None) -> "Problem":
        """Return the problem with values put in for symbols, which may be given by name."""
        try:
            pairs = dict(values) if value is None else {values: value}
        except (TypeError, ValueError):
            raise InvalidInput(
                "subs takes a mapping from symbols to values, or a symbol and its value"
            ) from None
        known = {symbol.name: symbol for symbol in self.spec.free_symbols}
        exact_values = {}
        for name, given in ((getattr(key, "name", key), given) for key, given in pairs.items()):
            if name not in known:
                raise InvalidInput(
                    f"{name} is not a parameter; this problem has {sorted(known) or 'none'}"
                )
            number = exact(given, f"the value of {name}")
            number = number.xreplace({s: known.get(s.name, s) for s in number.free_symbols})
            if any(
                getattr(number, f"is_{k}") is (not v) for k, v in known[name].assumptions0.items()
            ):
                raise InvalidInput(
                    f"{name} = {number} breaks the assumptions that {name} was declared with"
                )
            exact_values[known[name]] = number
        with precision(BASE_BITS):
            return Problem.from_spec(self.spec.subs(exact_values))

    def __repr__(self) -> str:
        from ._documents import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from ._documents import as_html

        return as_html(self)
