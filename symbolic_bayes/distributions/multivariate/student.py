"""The multivariate Student t distribution."""

import numpy as np
import sympy
from sympy import Expr, S

from ..._exact import forms
from ..._exact.logarithms import with_short_logarithms
from ..._exact.printing import latex
from ..._exact.quantities import Value, from_expr, log, to_double
from ..._inputs.numbers import exact
from ..._inputs.types import MatrixLike, NumberLike, VectorLike
from ..._numerics.caching import cached_property
from ..._numerics.doubles import Doubles
from ...errors import InvalidInput
from ..continuous import StudentT
from ..distribution import Constraint
from ..parametric.keywords import with_synonyms
from ..sampling.samplers import Student
from .elliptical import Elliptical


class MultivariateT(Elliptical):
    """Student's t distribution in several dimensions.

    The density is proportional to (1 + q/dof)**(-(dof + d)/2), where
    q = (x - location).T inv(shape) (x - location).

    Parameters
    ----------
    location : list, array, SymPy matrix, mapping or Series
        The d coordinates of the centre.
    shape : nested list, array, SymPy matrix, mapping or DataFrame
        A d by d positive semi-definite matrix. The covariance is shape*dof/(dof - 2).
    dof : number or symbol
        The degrees of freedom, above 0.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.MultivariateT([0, 0], [[1, 0], [0, 1]], 2).pdf([1, 1])
    1/(8*pi)
    """

    WORDS = "location", "shape", "dof"

    @with_synonyms(Sigma="shape", sigma="shape", scale="shape")
    def __init__(
        self, location: VectorLike | str, shape: MatrixLike | str, dof: NumberLike
    ) -> None:
        self.dof = exact(dof, "the dof of MultivariateT")
        if self.dof.is_positive is False:
            raise InvalidInput(f"MultivariateT needs dof > 0, but got {self.dof}")
        super().__init__(location, shape)

    @property
    def extra_parameters(self) -> tuple[Expr, ...]:
        return (self.dof,)

    def constraints(self) -> list[Constraint]:
        own = [Constraint(self.dof, False)] if self.dof.free_symbols else []
        return [*super().constraints(), *own]

    def on_line(self, location: Value, scale: Value) -> StudentT:
        return StudentT(self.dof, location, scale)

    @cached_property
    def _peak(self) -> Expr:
        """The density at the centre when the shape is the identity."""
        pairs, odd = divmod(self.rank, 2)
        ratio = sympy.Mul(*((self.dof + odd + 2 * k) / self.dof for k in range(pairs)))
        on_line = StudentT(self.dof).density(S.Zero) if odd else S.One
        return ratio * on_line / (2 * sympy.pi) ** pairs

    def _density(self, exponent: Expr, determinant: Expr) -> Expr:
        decay = forms.power(1 - 2 * exponent / self.dof, -(self.dof + self.rank) / 2)
        return self._peak * decay / forms.power(determinant, S.Half)

    def _log_density(self, exponent: Expr, determinant: Expr) -> Expr:
        constant = with_short_logarithms(sympy.log(self._peak) - sympy.log(determinant) / 2)
        return constant - (self.dof + self.rank) / 2 * sympy.log(1 - 2 * exponent / self.dof)

    def log_generator(self, squares: Doubles) -> Doubles:
        dof = float(self.dof)
        return self._log_peak - (dof + self.rank) / 2 * np.log1p(squares / dof)

    @cached_property
    def _log_peak(self) -> float:
        return to_double(log(from_expr(self._peak)))

    @cached_property
    def sampler(self) -> Student:
        """Turns a d by n array of uniform numbers into n weighted points."""
        return Student(self.arrays[0], self.root, float(self.dof))

    def _repr_latex_(self) -> str | None:
        return self._typeset(f"t_{{{latex(self.dof)}}}")
