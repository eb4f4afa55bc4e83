"""The facade: it checks its input once, and hands each question to the module that answers it.

Those modules are imported when they are first asked, so that importing the package stays quick.
"""

from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, NoReturn, Self

import sympy
from sympy import Expr, Float, Symbol

from ._exact.quantities import BASE_BITS, to_expr
from ._inputs.symbols import read_substitutions
from ._inputs.types import (
    ConditionLike,
    MatrixLike,
    NumberLike,
    PointsLike,
    SeedLike,
    SubstitutionsLike,
    VariablesLike,
    VectorLike,
)
from ._numerics import precision
from ._numerics.caching import cached_property
from ._numerics.status import Status
from ._solvers.estimates import Estimate
from ._solvers.line.solution import Case
from ._solvers.reading import read_spec, with_one_symbol_a_name
from ._solvers.solution import InThePlane, OnTheLine, Solution
from ._solvers.solve import solve
from ._solvers.spec import ProblemSpec
from .distributions.distribution import Distribution
from .errors import InvalidInput

if TYPE_CHECKING:
    import numpy as np

    from ._documents import Block
    from ._documents.named_formula import NamedFormula
    from ._inputs.tables import PointArray
    from ._questions.bounds import Bounds
    from ._questions.evaluation import Evaluation
    from ._solvers.space.methods.plane.arcs import Arc, TriplePoint
    from ._solvers.statistic import Reduction

Classes = Iterable[object] | Mapping[Any, object] | str


class Problem:
    """Classes with priors, and the rule of least risk for telling them apart.

    With the default costs the rule names the class of largest q_i f_i(x), and its error is
    1 - ∫ max q_i f_i dx. A problem cannot be changed, and works out each answer when first asked.

    Parameters
    ----------
    classes : list or mapping
        The classes, or a mapping from label to class. A class is a ``Distribution``, text such as
        ``"Normal(0, 1)"``, a formula for its density, or a law of SciPy or of ``sympy.stats``.
    priors : list or mapping, optional
        The probability of each class, in order or by label. Equal by default.
    variables : list of Symbol or str, optional
        The coordinates of a point. By default they are x, y and z, or x1, x2, ...
    loss : matrix, optional
        ``loss[i][j]`` is the cost of deciding j when the truth is i. By default a mistake costs 1.
    reject : number, optional
        The cost of naming no class. By default a class must be named.
    assume : relation, str or list of them, optional
        What is taken for granted about the symbols, such as ``"s0 < s1"``. The cases that it
        excludes are left out of every result.
    normalize : bool, default False
        Whether to rescale priors and formulas that do not add up to 1.

    Raises
    ------
    InvalidInput
        If the input is wrong. The message names the cause and the cure.

    Notes
    -----
    Any number may be a symbol or a formula. A float means its shortest decimal, so 0.3 is 3/10.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> p = sb.Problem([sb.Exponential(2), sb.Exponential(1)])
    >>> p.boundaries, p.winners, p.error
    ((log(2),), (0, 1), 3/8)
    >>> sb.Problem(["Normal(a, 1)", "Normal(b, 1)"], assume="a < b").error
    Phi(a/2 - b/2)
    """

    spec: ProblemSpec

    def __init__(
        self,
        classes: Classes,
        priors: VectorLike | None = None,
        *,
        variables: VariablesLike | None = None,
        loss: MatrixLike | None = None,
        reject: NumberLike | None = None,
        assume: ConditionLike | Iterable[ConditionLike] | None = None,
        normalize: bool = False,
    ) -> None:
        vars(self)["spec"] = read_spec(classes, priors, variables, loss, reject, assume, normalize)

    @classmethod
    def from_weighted(
        cls,
        weighted: Classes,
        normalize: bool = False,
        *,
        variables: VariablesLike | None = None,
        assume: ConditionLike | Iterable[ConditionLike] | None = None,
    ) -> Self:
        """Return the problem of the weighted densities g_i = q_i f_i.

        Parameters
        ----------
        weighted : list or mapping
            The formulas g_i. Each prior is the mass of its formula.
        normalize : bool, default False
            Whether to rescale masses that do not add up to 1.
        variables : list of Symbol or str, optional
            The coordinates of a point.
        assume : relation, str or list of them, optional
            What is taken for granted about the symbols.

        Returns
        -------
        Problem
            The problem with those priors and densities.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> weighted = ["piecewise(x > 0, exp(-x)/4)", "piecewise(x > 0, 3*exp(-4*x))"]
        >>> sb.Problem.from_weighted(weighted).priors
        (1/4, 3/4)
        """
        spec = read_spec(weighted, None, variables, None, None, assume, normalize, weighted=True)
        return cls.from_spec(spec)

    @classmethod
    def from_spec(cls, spec: ProblemSpec) -> Self:
        """Return the problem for input that is already checked. For the package's own use.

        Parameters
        ----------
        spec : ProblemSpec
            The checked classes, priors, variables and costs.
        """
        problem = object.__new__(cls)
        vars(problem)["spec"] = spec
        return problem

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Problem cannot be changed; make a new one, or use subs")

    def __getstate__(self) -> dict[str, object]:
        """Leave out what is cached, as balls do not pickle."""
        cached = "solution", "reduced", "_reduction"
        return {name: value for name, value in vars(self).items() if name not in cached}

    @cached_property
    def solution(self) -> Solution:
        """The solver's records, from which derivations, pictures and code are rendered."""
        return solve(self.spec)

    # What the problem is made of

    @property
    def labels(self) -> tuple[Hashable, ...]:
        """The names of the classes: the keys of their mapping, or 0, 1, 2, ..."""
        return self.spec.labels

    @property
    def classes(self) -> tuple[Distribution, ...]:
        """The classes, in the order of ``labels``."""
        return self.spec.classes

    @property
    def priors(self) -> tuple[Expr, ...]:
        """The exact priors, in the order of ``labels``."""
        return tuple(map(to_expr, self.spec.priors))

    @property
    def variables(self) -> tuple[Symbol, ...]:
        """The coordinates of a point."""
        return self.spec.variables

    @property
    def x(self) -> Symbol:
        """The variable of a problem on the line."""
        self._on_the_line("x", "variables")
        return self.variables[0]

    @property
    def parameters(self) -> tuple[Symbol, ...]:
        """The symbols in the classes, priors and costs, in the order of their names."""
        return tuple(sorted(self.spec.free_symbols, key=str))

    @property
    def assumptions(self) -> tuple[sympy.Rel, ...]:
        """The relations given as ``assume``, under which every result holds."""
        return tuple(assumption.relation for assumption in self.spec.assumptions)

    def subs(
        self, values: SubstitutionsLike | Symbol | str, value: NumberLike | None = None
    ) -> "Problem":
        """Return the problem with values put in for symbols.

        Parameters
        ----------
        values : mapping, Symbol or str
            A value for each symbol, which may be given by name; or one symbol.
        value : number or formula, optional
            The value of that one symbol.

        Returns
        -------
        Problem
            A new problem. Values that make a class invalid or break an assumption are refused.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Problem(["Normal(0, 1)", "Normal(m, 1)"]).subs({"m": 2}).error
        Phi(-1)
        """
        from ._solvers.cases import check_assumptions

        exact_values = read_substitutions(values, self.spec.all_symbols, value)
        with precision(BASE_BITS):
            spec = with_one_symbol_a_name(self.spec.subs(exact_values))
        check_assumptions(spec)
        return Problem.from_spec(spec)

    def repeated(self, n: NumberLike) -> "Problem":
        """Return the problem of n independent observations, all from one class.

        Parameters
        ----------
        n : int, Symbol or formula
            The number of observations.

        Returns
        -------
        Problem
            Its variables are x1, ..., xn. If n is a symbol, or is above 10,000, it has one indexed
            variable, and its ``boundaries`` and ``cases`` are those in its ``statistic``.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> p = sb.Problem(["Normal(0, 1)", "Normal(2, 1)"]).repeated("n")
        >>> p.statistic, p.boundaries, p.error
        (Sum(x[i], (i, 1, n))/n, (1,), Phi(-sqrt(n)))
        """
        from ._solvers.statistic import repeated_spec

        with precision(BASE_BITS):
            return Problem.from_spec(repeated_spec(self.spec, n))

    @cached_property
    def _reduction(self) -> "Reduction":
        from ._solvers.statistic import required_reduction

        return required_reduction(self.spec)

    @property
    def statistic(self) -> Expr:
        """A sufficient statistic: a formula in the variables that holds all they tell of the class.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Problem([sb.Rayleigh(1), sb.Rayleigh(2)]).repeated(3).statistic
        x1**2 + x2**2 + x3**2
        """
        return self._reduction.statistic.formula

    @cached_property
    def reduced(self) -> "Problem":
        """The problem in the ``statistic``. It has the same error, risk and ROC.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Problem([sb.Poisson(1), sb.Poisson(2)]).repeated(10).reduced.classes
        (Poisson(rate=10), Poisson(rate=20))
        """
        return Problem.from_spec(self._reduction.spec)

    # The rule

    @property
    def g_max(self) -> Expr:
        """The largest q_i f_i as a ``Piecewise``, and 0 off every support.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Problem([sb.Exponential(2), sb.Exponential(1)]).g_max
        Piecewise((0, x < 0), (exp(-2*x), x <= log(2)), (exp(-x)/2, True))
        """
        return self.solution.g_max

    @property
    def regions(self) -> dict[Hashable, sympy.Basic]:
        """Where each label is decided: a SymPy set on the line, and a condition in space.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Problem({"well": sb.Normal(0, 1), "ill": sb.Normal(2, 1)}).regions
        {'well': Interval(-oo, 1), 'ill': Interval.open(1, oo)}
        """
        return dict(self.solution.regions)

    @property
    def boundaries(self) -> sympy.Basic:
        """On the line, the ascending points where the decision changes, as a SymPy tuple.

        For counts, each is the first value of a new winner. With symbols it holds a tuple for each
        case, and ``subs`` picks one.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1), sb.Normal(5, 1)]).boundaries
        (1, 7/2)
        """
        return self._on_the_line("boundaries", "regions, or reduced.boundaries").boundaries

    @property
    def winners(self) -> tuple[Hashable, ...]:
        """On the line, the label on each cell between boundaries, and None on a gap.

        Ties go to the earliest class.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Problem({"narrow": sb.Normal(0, 1), "wide": sb.Normal(0, 2)}).winners
        ('wide', 'narrow', 'wide')
        """
        return self._on_the_line("winners", "regions, classify or reduced.winners").winners

    @property
    def cases(self) -> tuple[Case, ...]:
        """On the line, the answer in each of some exclusive and exhaustive cases of the symbols.

        Each record has ``condition``, ``boundaries``, ``winners`` and ``error``.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> cases = sb.Problem(["Normal(0, 1)", "Normal(m, 1)"]).cases
        >>> sorted((str(case.condition), case.winners) for case in cases)
        [('Eq(m, 0)', (0,)), ('m < 0', (1, 0)), ('m > 0', (0, 1))]
        """
        return self._on_the_line("cases", "error, which is a Piecewise over the cases").cases

    @property
    def arcs(self) -> tuple["Arc", ...]:
        """For normal classes in the plane, the pieces of conic that really separate two regions."""
        return self._in_the_plane("arcs").arcs

    @property
    def triple_points(self) -> tuple["TriplePoint", ...]:
        """For normal classes in the plane, the points where three or more regions meet."""
        return self._in_the_plane("triple_points").triple_points

    @property
    def proved(self) -> bool:
        """Whether the list of boundaries is proved complete."""
        return self.solution.proved

    def _on_the_line(self, member: str, instead: str) -> OnTheLine:
        line = self.solution.line
        if line is None:
            raise InvalidInput(f"{member} is for one dimension; here use {instead}")
        return line

    def _in_the_plane(self, member: str) -> InThePlane:
        plane = self.solution.plane
        if plane is None:
            raise InvalidInput(f"{member} is for the plane; on the line use boundaries")
        return plane

    def discriminant(self, label: Hashable) -> Expr:
        """Return log(q f) for one class.

        Parameters
        ----------
        label : hashable
            The class.

        Returns
        -------
        Expr
            A formula in ``variables``, which is -oo off the support.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Problem([sb.Laplace(0, 1), sb.Laplace(2, 1)]).discriminant(1).subs("x", 2)
        -2*log(2)
        """
        from ._solvers.equations import discriminant

        return discriminant(self.spec, label)

    def boundary_equation(self, first: Hashable, second: Hashable) -> sympy.Eq:
        """Return the equation of the points where two decisions are equally good.

        Parameters
        ----------
        first, second : hashable
            Two labels, or a label and ``REJECT``.

        Returns
        -------
        Eq
            It holds on the supports of both. Its left side is positive where ``first`` is better.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)]).boundary_equation(0, 1)
        Eq(2 - 2*x, 0)
        """
        from ._solvers.equations import boundary_equation

        return boundary_equation(self.spec, first, second)

    def classify(self, points: PointsLike) -> Any:
        """Return the decision at one point, or at each of many.

        Parameters
        ----------
        points : point, array, mapping or DataFrame
            Named columns are matched with ``variables``. A point off every support is refused.

        Returns
        -------
        label or ndarray
            One label, or an array with one for each row.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> p = sb.Problem({"well": sb.Normal(0, 1), "ill": sb.Normal(2, 1)})
        >>> p.classify(1.2), p.classify([0.5, 3]).tolist()
        ('ill', ['well', 'ill'])
        """
        from ._questions.classifying import classify

        return classify(self.solution, points, self._read_points)

    def posterior(self, points: PointsLike) -> Any:
        """Return P(class | point), at one point or at each of many.

        Parameters
        ----------
        points : point, array, mapping or DataFrame
            Named columns are matched with ``variables``. A point off every support is refused.

        Returns
        -------
        ndarray or SymPy tuple
            A row for each point and a column for each class. For one point given in SymPy, as a
            fraction or as text, the exact probabilities.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> p = sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)])
        >>> p.posterior([0, 1]).round(3).tolist()
        [[0.881, 0.119], [0.5, 0.5]]
        >>> p.posterior("0").evalf(20)
        (0.88079707797788244406, 0.11920292202211755594)
        """
        from ._questions.classifying import posterior

        return posterior(self.solution, points, self._read_points)

    def _read_points(self, points: PointsLike) -> "PointArray":
        from ._inputs.tables import read_points

        return read_points(points, self.variables)

    # How well the rule does

    @property
    def error(self) -> Expr:
        """The probability of naming a wrong class, as a formula. ``sympy.N`` gives any digits.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Problem(["Normal(0, 1)", "Normal(m, 1)"]).error
        Phi(-Abs(m)/2)
        """
        return self.solution.error

    @cached_property
    def named_error(self) -> "NamedFormula":
        """The error with its long parts named: the distance, the boundaries, a repeated root.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> p = sb.Problem(["Poisson(a)", "Poisson(b)"], assume="a > b")
        >>> p.named_error.formula
        GammaP(x_1, b)/2 + GammaQ(x_1, a)/2
        >>> p.named_error.definitions
        [Eq(x_1, ceiling((a - b)/log(a/b)))]
        """
        from ._documents.named_formula import named_error_of

        return named_error_of(self.solution)

    @property
    def risk(self) -> Expr:
        """The expected loss, as a formula. With the default costs it is the error.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Problem([sb.Exponential(2), sb.Exponential(1)], loss=[[0, 2], [1, 0]]).risk
        7/16
        """
        return self.solution.risk

    @property
    def confusion(self) -> sympy.Matrix:
        """Entry i, j is P(decide j | class i). With ``reject``, a last column holds rejections.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Problem([sb.Exponential(2), sb.Exponential(1)]).confusion.tolist()
        [[3/4, 1/4], [1/2, 1/2]]
        """
        return sympy.Matrix(self.solution.confusion)

    @property
    def status(self) -> Status:
        """How the error is known: ``"proved"``, ``"converged"`` or ``"estimated"``.

        Proved digits are enclosed in ball arithmetic. Converged ones stopped changing as a
        numerical method was refined. An estimated error has only ``error_estimate``.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1.5)]).status
        'proved'
        """
        return self.solution.status

    @property
    def method(self) -> str:
        """The short name of the method that gives the error."""
        return self.solution.method_name

    def error_value(self, digits: int | None = None) -> Float:
        """Return the error as a number, without building formulas.

        Parameters
        ----------
        digits : int, optional
            The significant digits wanted, however small the error is. By default 15, or as many
            of those as settle in a few seconds.

        Returns
        -------
        Float
            Its precision is that of the digits which are right.

        Raises
        ------
        Undecided
            If the digits asked for cannot be had. The message says how many can.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Problem([sb.Normal(0, 1), sb.Normal(40, 1)]).error_value(20)
        2.7536241186062336951e-89
        """
        return self.solution.error_value(digits)

    def error_by_quadrature(self, digits: int = 15) -> Float:
        """Return the error again, by integrating the losing densities.

        It is a check on ``error_value``, as it uses no distribution function. In several
        dimensions the classes must have a ``statistic`` that is one number.

        Parameters
        ----------
        digits : int, default 15
            The significant digits wanted.

        Returns
        -------
        Float
            The error.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)]).error_by_quadrature(10)
        0.1586552539
        """
        from ._questions.checks import error_by_quadrature

        return error_by_quadrature(self.solution, digits)

    def error_estimate(
        self, tolerance: float | None = None, seed: int = 0, *, relative: float | None = None
    ) -> Estimate:
        """Return the error of any numeric problem with a standard error, by simulation if need be.

        Parameters
        ----------
        tolerance : float, optional
            The largest standard error that will do. By default 1e-4, unless ``relative`` is given.
        seed : int, default 0
            The seed of the simulation.
        relative : float, optional
            The largest standard error that will do, as a share of the error itself.

        Returns
        -------
        Estimate
            ``value``, ``standard_error`` and ``confusion``. It unpacks as the first two.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> p = sb.Problem([sb.Independent([sb.Logistic(m, 1)] * 3) for m in (0, 1, 2)])
        >>> value, standard_error = p.error_estimate(1e-3)
        >>> round(value, 1), standard_error <= 1e-3
        (0.4, True)
        """
        from ._questions.checks import error_estimate

        return error_estimate(self.solution, tolerance, seed, relative)

    def average(
        self, laws: Mapping[Symbol | str, object], *, of: Literal["error", "risk"] = "error"
    ) -> Expr:
        """Return the mean error when symbols are drawn from laws, and the rule knows their values.

        This is the error of a link through fading whose receiver knows the gain. If the rule does
        not know the value, make each class a mixture over it instead.

        Parameters
        ----------
        laws : mapping
            A class on the line for each symbol, which may be given by name. The draws are
            independent, unless a law has another drawn symbol among its parameters.
        of : {"error", "risk"}, default "error"
            What to average.

        Returns
        -------
        Expr
            A closed form if there is one, and else a number that ``sympy.N`` evaluates. It may
            hold the other symbols of the problem, and those of the laws.

        Raises
        ------
        InvalidInput
            If a law draws values that make a class or a prior invalid, or break an assumption.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> link = sb.Problem(["Normal(-a, 1)", "Normal(a, 1)"])
        >>> link.average({"a": sb.Rayleigh(1)})
        1/2 - sqrt(2)/4
        >>> screen = sb.Problem(["Normal(0, 1)", "Normal(2, 1)"], ["q", "1 - q"])
        >>> screen.average({"q": sb.Beta(2, 3)}).evalf(10)
        0.1321845864
        """
        from ._questions.averaging.mean import average

        return average(self.spec, laws, of)

    @property
    def overlap(self) -> Expr:
        """The integral of min(f_1, ..., f_k), without priors or costs. It is from 0 to 1.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Problem([sb.Normal(0, 1), sb.Normal(1, 2), sb.Normal(3, 1)]).overlap
        2*Phi(-3/2)
        """
        from ._questions.measures import overlap

        return overlap(self.spec)

    @property
    def l1_distance(self) -> Expr:
        """The integral of max f_i - min f_i, without priors or costs. It is from 0 to k.

        For two classes it is the integral of ``|f_1 - f_2|``, which is twice the total variation.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Problem([sb.Exponential(2), sb.Exponential(1)]).l1_distance
        1/2
        """
        from ._questions.measures import l1_distance

        return l1_distance(self.spec)

    @property
    def affinity(self) -> Expr:
        """Matusita's (1967) affinity: the integral of (f_1 ... f_k)**(1/k), without priors.

        For two classes it is the Bhattacharyya coefficient. It is from ``overlap`` to 1.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Problem(["Normal(-m, 1)", "Normal(0, 1)", "Normal(m, 1)"]).affinity
        exp(-m**2/3)
        """
        from ._questions.measures import affinity

        return affinity(self.spec)

    def error_bounds(self) -> "Bounds":
        """Return a lower and an upper bound on the error, from the pairs of classes.

        Each pair has the term ∫ min(q_i f_i, q_j f_j) dx. The costs must be the default ones.

        Returns
        -------
        lower : Expr
            The largest sum of terms whose pairs form a tree (Hunter, 1976).
        upper : Expr
            The sum of all the terms, or 1 - max q_i if that is less.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Problem([sb.Normal(m, 1) for m in (0, 2, 4)]).error_bounds()
        Bounds(lower=4*Phi(-1)/3, upper=2*Phi(-2)/3 + 4*Phi(-1)/3)
        """
        from ._questions.bounds import error_bounds

        return error_bounds(self.spec)

    # Other rules, and data

    def evaluate(
        self,
        rule: object,
        *,
        assume: ConditionLike | Iterable[ConditionLike] | None = None,
        tolerance: float = 1e-3,
        seed: SeedLike = 0,
    ) -> "Evaluation":
        """Return how a given rule does on these classes: exactly, or else by simulation.

        Parameters
        ----------
        rule : condition, mapping, Problem, classifier or function
            A condition or a set names the second of two classes where it holds. A mapping has one
            for each label, and for ``REJECT``. They may be text, and may hold symbols. A fitted
            classifier, a detection test and another ``Problem`` stand for their rules. A function
            takes an n by d array of points, and returns n labels.
        assume : relation, str or list of them, optional
            What is taken for granted about the rule's symbols, such as ``"s < t"``.
        tolerance : float, default 1e-3
            The largest standard error of a simulated error. A small error gets about two digits.
        seed : int, default 0
            The seed of a simulation.

        Returns
        -------
        Evaluation
            ``error``, ``risk``, ``excess``, ``confusion``, ``status`` and ``standard_error``; for
            two classes also ``sensitivity``, ``specificity``, ``ppv`` and ``npv``.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> p = sb.Problem([sb.Normal(0, 1), sb.Normal(2, 1)])
        >>> p.evaluate("x > t").error
        Phi(-t)/2 + Phi(t - 2)/2
        >>> round(p.evaluate(lambda points: points > 1).error, 2)
        0.16
        """
        from ._questions.bayes_rules import RuleOfProblem
        from ._questions.evaluating import evaluate

        given = RuleOfProblem(rule.solution) if isinstance(rule, Problem) else rule
        return evaluate(self.spec, given, assume, tolerance, seed)

    def best_linear(self) -> "Evaluation":
        """Return the cut-off or the hyperplane of least risk between two classes.

        On the line the classes may be any. In several dimensions they must be normal, or Student
        classes of one shape, or have a linear ``statistic`` that is one number.

        Returns
        -------
        Evaluation
            Its ``rule`` is where the second class is named, and its ``excess`` is what it loses
            against the Bayes rule. It never rejects.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> best = sb.Problem([sb.Laplace(0, 1), sb.Laplace(3, 2)]).best_linear()
        >>> best.rule, round(best.error, 4), round(best.excess, 4)
        (x > 2*log(2)/3 + 1, 0.1738, 0.0031)
        """
        from ._questions.best_linear import best_linear

        return best_linear(self.spec)

    def sample(self, size: int, seed: SeedLike = 0) -> tuple["np.ndarray", "np.ndarray"]:
        """Draw points with their labels, each class as often as its prior says.

        Parameters
        ----------
        size : int
            How many.
        seed : int, numpy.random.Generator or None, default 0
            The same seed gives the same sample.

        Returns
        -------
        X, y : ndarray
            A row for each point, also on the line, and the label of each.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> X, y = sb.Problem({"well": sb.Normal(0, 1), "ill": sb.Normal(2, 1)}).sample(100)
        >>> X.shape, sorted(set(y.tolist()))
        ((100, 1), ['ill', 'well'])
        """
        from ._questions.sampling import sample

        return sample(self.spec, size, seed)

    def marginal(self, variables: VariablesLike) -> "Problem":
        """Return the problem that sees only some of the variables.

        Parameters
        ----------
        variables : Symbol, str or list of them
            Those to keep, in the order wanted.

        Returns
        -------
        Problem
            It has the same labels, priors and costs.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> p = sb.Problem([sb.MultivariateNormal(m, [[1, 0], [0, 1]]) for m in ([0, 0], [3, 4])])
        >>> p.error, p.marginal("y").error
        (Phi(-5/2), Phi(-2))
        """
        from ._questions.marginals import marginal_spec

        return Problem.from_spec(marginal_spec(self.spec, variables))

    # Printing

    def _blocks(self) -> "Iterable[Block]":
        from ._documents.summary import summary

        return summary(self)

    def __repr__(self) -> str:
        from ._documents import text_of

        return text_of(self._blocks())

    def _repr_html_(self) -> str:
        from ._documents import html_of

        return html_of(self._blocks())
