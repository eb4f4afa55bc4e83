"""Recognise a class in several dimensions as a normal or Student law, a mixture or a product."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import sympy
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from ..._exact import forms, matrices
from ..._exact.cases.declared import possible_signs
from ..._exact.quadratic_forms import coefficients
from ..._exact.quantities import from_expr, sign, to_expr
from ..._exact.zero import is_easy
from ..._inputs.probabilities import in_brief, is_nearly_one
from ...errors import InvalidInput, NoClosedForm
from ..continuous.whole_line import is_normal
from ..density import Density
from ..distribution import Distribution, between, on_support, restricted
from ..formulas.on_line import UnivariateDensity
from ..independent import Independent
from ..mixtures import Mixture
from ..univariate import Univariate, on_the_line
from .elliptical import Elliptical
from .formula import JointDensity
from .normal import MultivariateNormal
from .parameters import as_values
from .student import MultivariateT

MAX_NORMALS = 3000  # a longer product stays one, as its covariance would fill the memory
MAX_EXACT_NORMALS = 20  # beyond so many coordinates, doubles are tried for the parameters
MAX_DENOMINATOR = 10**6  # a longer mass is held whole, or it would lengthen every coefficient
# Finds the mass of a formula, given whether a mass other than 1 is allowed.
MassFinder = Callable[[JointDensity, bool], Expr]


def recognised(
    law: Distribution, variables: tuple[Symbol, ...], find_mass: MassFinder
) -> Distribution:
    """Return a class in its simplest type. One of the wrong dimension is left for the caller."""
    if isinstance(law, Mixture):
        parts = [recognised(part, variables, find_mass) for part in law.components]
        return _mixture(parts, law.weights)
    if isinstance(law, Independent):
        names, law = law.coordinate_names, simplest_product(law)
        if isinstance(law, Elliptical):
            law._names = names
    if isinstance(law, Density) and law.dimension == len(variables) > 1:
        return _from_formula(law, find_mass)
    if isinstance(law, Elliptical) and law.dimension == 1:
        return on_the_line(law, "a class")
    return law


def _mixture(components: list[Distribution], weights: Sequence[Expr]) -> Distribution:
    if any(isinstance(part, Univariate) for part in components):
        return Mixture(components, weights)
    if len(components) == 1:
        return components[0]
    if any(part.is_singular for part in components):
        raise InvalidInput(
            "a component of a mixture has a singular covariance; drop the dependent coordinates"
        )
    return Mixture(components, weights)


def simplest_product(law: Independent) -> Distribution:
    """Return a product of normal laws as one normal law, and one of a single law as that law."""
    if law.dimension == 1:
        return law.components[0]
    normals = [part for part in law.components if is_normal(part)]
    if law.dimension > MAX_NORMALS or len(normals) < law.dimension:
        return law
    means, sds = np.array([part.values for part in normals], dtype="O").T
    entries = np.array([means, sds * sds])
    if law.dimension > MAX_EXACT_NORMALS and matrices.is_rational(entries):
        doubles = matrices.to_doubles(entries)  # which are far quicker, if they lose nothing
        if np.isfinite(doubles).all() and (as_values(doubles) == entries).all():
            return MultivariateNormal(doubles[0], np.diag(doubles[1]))
    covariance = matrices.zero_unless(np.eye(len(sds), dtype=bool), entries[1])
    return MultivariateNormal(means, covariance)


def _from_formula(density: Density, find_mass: MassFinder) -> Distribution:
    """Return the normalised class, whose ``normalising_constant`` is the formula's mass."""
    variables = density.coordinates
    formula, support = on_support(density.formula(*variables))
    support = sympy.And(support, _condition(density.domain, variables))
    found = None
    if support is S.true:
        found = _as_normals(formula, variables) or _as_student(formula, variables)
    law, mass = (
        found
        or _as_product(formula, support, variables)
        or _as_it_is(formula, support, density, find_mass)
    )
    if not (density.normalize or mass.free_symbols or is_nearly_one(from_expr(mass))):
        raise InvalidInput(
            f"{str(density.expr)[:200]} has mass {in_brief(from_expr(mass))}, not 1; "
            "correct it or its support, or pass normalize=True"
        )
    law._divided_by = mass
    return law


def _condition(support: sympy.Set | None, variables: tuple[Symbol, ...]) -> Boolean:
    """Return membership of a set as inequalities."""
    if support is None:
        return S.true
    if isinstance(support, sympy.ProductSet) and len(support.flatten().args) == len(variables):
        sides = zip(support.flatten().args, variables)
        return sympy.And(*(_condition(side, (x,)) for side, x in sides))
    if isinstance(support, sympy.Interval) and len(variables) == 1:
        return between(variables[0], support.start, support.end)
    if isinstance(support, sympy.Union | sympy.Intersection):
        join = sympy.Or if support.is_Union else sympy.And
        return join(*(_condition(part, variables) for part in support.args))
    if isinstance(support, sympy.Complement):
        return _condition(support.args[0], variables) & ~_condition(support.args[1], variables)
    if isinstance(support, sympy.ConditionSet) and len(support.bound_symbols) == len(variables):
        inside = support.condition.xreplace(dict(zip(support.bound_symbols, variables)))
        base = None if support.base_set is S.UniversalSet else support.base_set
        return inside & _condition(base, variables)
    raise InvalidInput(
        f"the support {support} is not a region for {variables}; give a product of intervals "
        "such as Interval(0, 1)**2, a ConditionSet, or write the formula with piecewise(...)"
    )


def _as_normals(formula: Expr, variables: tuple[Symbol, ...]) -> tuple[Distribution, Expr] | None:
    """Recognise a sum of terms c * exp(quadratic), and return its law and its mass."""
    factor, rest = formula.as_independent(*variables, as_Add=False)
    laws: list[Distribution] = []
    masses = []
    for term in sympy.Add.make_args(rest):
        constant, shape = term.as_independent(*variables, as_Add=False)
        found = _as_normal(constant * factor, shape, variables)
        if found is None:
            return None
        laws.append(found[0])
        masses.append(found[1])
    total = sympy.Add(*masses)
    return _mixture(laws, [mass / total for mass in masses]), total


def _as_normal(
    constant: Expr, shape: Expr, variables: tuple[Symbol, ...]
) -> tuple[MultivariateNormal, Expr] | None:
    """Complete the square in constant * exp(x.T A x + 2 b.T x + c), if A is negative definite."""
    bases, exponents = zip(*(part.as_base_exp() for part in sympy.Mul.make_args(shape)))
    if set(bases) != {S.Exp1} or constant.is_positive is False:
        return None
    form = coefficients(sympy.Add(*exponents), variables)
    if form is None:
        return None
    matrix, vector, level = form
    if any(-1 not in possible_signs(pivot) for pivot in matrices.complete_squares(matrix).pivots):
        return None
    identity = matrices.identity(len(variables))
    covariance = matrices.all_simplified(matrices.solve(matrix * -2, identity))
    mean = matrices.all_simplified(covariance @ vector * 2)
    law = MultivariateNormal(mean, covariance)
    root = forms.power(to_expr(law.determinant), S.Half)
    volume = (2 * sympy.pi) ** (S.Half * len(variables)) * root
    mass = constant * volume * sympy.exp(matrices.short_expr(level + mean @ vector))
    if not mass.free_symbols:
        return law, mass
    plain = sympy.powsimp(sympy.powdenest(mass, force=True))
    return law, sympy.simplify(plain) if is_easy(plain) else mass


def _as_student(formula: Expr, variables: tuple[Symbol, ...]) -> tuple[MultivariateT, Expr] | None:
    """Return the law and the mass of c * quadratic**-p, if it is positive with a finite mass."""
    constant, rest = formula.as_independent(*variables, as_Add=False)
    base, exponent = rest.as_base_exp()
    dof = -2 * exponent - len(variables)
    if formula.free_symbols - set(variables) or not dof.is_number:
        return None
    if not (dof.is_positive and constant.is_positive):
        return None
    if (parts := coefficients(base, variables)) is None:
        return None
    matrix, vector, level = parts
    if any(sign(pivot) <= 0 for pivot in matrices.complete_squares(matrix).pivots):
        return None
    inverse = matrices.solve(matrix, matrices.identity(len(variables)))
    centre = matrices.all_simplified(-(inverse @ vector))
    least = matrices.simplified(level + centre @ vector)
    if sign(least) <= 0:
        return None
    law = MultivariateT(centre, matrices.all_simplified(inverse * (least / from_expr(dof))), dof)
    peak = constant * forms.power(to_expr(least), exponent)
    return law, peak / law.density(*map(to_expr, centre))


def _as_product(
    formula: Expr, support: Boolean, variables: tuple[Symbol, ...]
) -> tuple[Distribution, Expr] | None:
    """Recognise a product of functions of one variable each, and return its law and its mass."""
    if formula.free_symbols - set(variables) or support.free_symbols - set(variables):
        return None
    factors: list[Expr] = []
    for factor in sympy.Mul.make_args(formula):
        if isinstance(factor, sympy.exp):
            factors += map(sympy.exp, sympy.Add.make_args(sympy.expand_mul(factor.exp, deep=False)))
        else:
            factors.append(factor)
    bounds = sympy.And.make_args(support)
    if any(len(part.free_symbols) > 1 for part in (*factors, *bounds)):
        return None
    parts = []
    for x in variables:
        own = sympy.Mul(*(factor for factor in factors if factor.has(x)))
        inside = sympy.And(*(bound for bound in bounds if bound.has(x)))
        parts.append(
            UnivariateDensity(sympy.Piecewise((own, inside), (0, True)), x, normalize=True)
        )
    try:
        masses = [to_expr(part.formula_mass) for part in parts if part.terms]
    except InvalidInput:
        return None  # two factors may be negative together
    mass = sympy.Mul(*(f for f in factors if f.is_number), *masses)
    return (Independent(parts), mass) if mass.is_positive is not False else None


def _as_it_is(
    formula: Expr, support: Boolean, density: Density, find_mass: MassFinder
) -> tuple[JointDensity, Expr]:
    """Check a formula, and find its mass numerically."""
    variables = density.coordinates
    law = JointDensity(restricted(formula, support), variables)
    if law.free_symbols:
        if density.normalize:
            raise NoClosedForm(
                f"the mass of {formula} has no formula; give numbers for its parameters"
            )
        law.reread = partial(_from_formula, find_mass=find_mass)
        return law, S.One
    law.check_sign()
    mass = find_mass(law, density.normalize)
    if mass == 1:
        return law, mass
    is_long = mass.is_Rational and mass.q > MAX_DENOMINATOR
    return JointDensity(law.expr, variables, forms.hold(mass) if is_long else mass), mass
