"""What follows from the formulas alone, in any dimension: exact values at a point, and equations."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence

import sympy
from sympy import Add, Expr, S

from .._exact.containers import Points, in_each_case
from .._exact.forms import piecewise, split_logarithm
from .._exact.quantities import BASE_BITS, compare, from_expr, sign, to_expr
from .._exact.special import Tail
from .._numerics import precision
from ..errors import InvalidInput
from .spec import ProblemSpec


def largest(values: Sequence[Expr]) -> int:
    """Return the place of the largest of some real constants, the first on a tie. Nothing underflows."""
    with precision(BASE_BITS):
        heights, best = [from_expr(value) for value in values], 0
        for place, height in enumerate(heights):
            best = place if compare(height, heights[best]) > 0 else best
    return best


def check_heights(heights: Sequence[Expr], point: Sequence[Expr]) -> None:
    """Refuse densities that are undefined or negative at a point, or that are all 0 there."""
    where = ", ".join(map(str, point))
    if any(height.has(S.NaN, S.ComplexInfinity, S.ImaginaryUnit, S.Infinity) for height in heights):
        raise InvalidInput(
            f"a density is infinite, undefined or not real at ({where}); try a point beside it"
        )
    with precision(BASE_BITS):
        signs = [sign(from_expr(height)) if height.is_number else 1 for height in heights]
    if min(signs) < 0:
        raise InvalidInput(
            f"density {signs.index(-1) + 1} is negative at ({where}); give its support with piecewise"
        )
    if max(signs) == 0:
        raise InvalidInput(f"({where}) has no density under any class; leave it out")


def _heights(spec: ProblemSpec, point: Sequence[Expr]) -> list[Expr]:
    heights = [
        to_expr(prior) * part.density(*point) for prior, part in zip(spec.priors, spec.classes)
    ]
    off_grid = getattr(spec.classes[0], "discrete", False) and point[0].is_integer is False
    check_heights([S.Zero] if off_grid else heights, point)
    # A singular normal has mass on its flat, where a class of higher rank has none.
    ranks = list(map(spec.rank, spec.classes))
    least = min(rank for rank, height in zip(ranks, heights) if height != 0)
    return [height if rank <= least else S.Zero for rank, height in zip(ranks, heights)]


def _risk(spec: ProblemSpec, decision: int, heights: Sequence[Expr]) -> Expr:
    return Add(
        *(to_expr(spec.cost(truth, decision)) * height for truth, height in enumerate(heights))
    )


def posterior_at(spec: ProblemSpec, point: Sequence[Expr]) -> Points:
    """Return the exact probability of each class at a point."""
    heights = _heights(spec, point)
    if len(heights) > 20:
        return Points(*(height / Add(*heights) for height in heights))
    return Points(*(own and 1 / Add(*(height / own for height in heights)) for own in heights))


def decision_at(spec: ProblemSpec, point: Sequence[Expr]) -> int:
    """Return the place of the decision at an exact point."""
    heights = _heights(spec, point)
    if spec.loss is None and spec.reject is None:
        return largest(heights)
    return largest([-_risk(spec, decision, heights) for decision in range(len(spec.decisions))])


def _on_support(formula: Expr) -> Expr:
    """Drop the branch of a log density that is off its support."""
    if not formula.is_Piecewise:
        return Add(*map(_on_support, formula.args)) if formula.is_Add else formula
    *branches, (last, _) = (pair for pair in formula.args if pair.expr is not S.NegativeInfinity)
    return piecewise([*branches, (last, True)]) if branches else _on_support(last)


def discriminant(spec: ProblemSpec, label: Hashable) -> Expr:
    """Return log(q f) for one class."""
    place = spec.place(label)
    prior = sympy.log(to_expr(spec.priors[place]))
    formula = spec.classes[place].log_density(*spec.variables)
    return in_each_case(lambda value: with_short_logarithms(prior + value), formula)


def boundary_equation(spec: ProblemSpec, first: Hashable, second: Hashable) -> sympy.Eq:
    """Return difference = 0, where the difference is positive if ``first`` is the better decision."""
    rejection = None if spec.reject is None else spec.decisions[-1]
    a, b = (
        len(spec.labels) if d is rejection is not None else spec.place(d) for d in (first, second)
    )
    gains = [to_expr(q * (spec.cost(i, b) - spec.cost(i, a))) for i, q in enumerate(spec.priors)]
    involved = [(gain, part) for gain, part in zip(gains, spec.classes) if gain != 0]
    involved.sort(key=lambda pair: pair[0].could_extract_minus_sign())
    if spec.loss is None and max(a, b) < len(spec.labels) and len(involved) == 2:
        involved = [(gains[a], spec.classes[a]), (gains[b], spec.classes[b])]
    elif len(involved) != 2 or involved[0][0].is_negative or involved[1][0].is_positive:
        saving = Add(*(gain * part.density(*spec.variables) for gain, part in involved))
        return sympy.Eq(saving, 0, evaluate=False)
    (gain, ours), (cost, theirs) = involved
    if all(
        hasattr(part, "lead") and not part.is_singular for part in (ours, theirs)
    ):  # quick, for normals
        return sympy.Eq(
            ours.lead(theirs, from_expr(gain / -cost), spec.variables), 0, evaluate=False
        )
    ranks = spec.rank(ours), spec.rank(theirs)
    if (
        ranks[0] != ranks[1]
    ):  # the boundary is the flat of the thinner class, which loses everywhere off it
        thinner, side = (ours, -1) if ranks[0] < ranks[1] else (theirs, 1)
        equations = sympy.And.make_args(thinner.support(*spec.variables))
        return sympy.Eq(
            side * Add(*((eq.lhs - eq.rhs) ** 2 for eq in equations)), 0, evaluate=False
        )
    logs = [_on_support(part.log_density(*spec.variables)) for part in (ours, theirs)]
    difference = logs[0] - logs[1] + split_logarithm(-gain / cost)
    if not difference.has(sympy.Piecewise):
        difference = _gathered(difference, spec.variables)
    return sympy.Eq(difference, 0, evaluate=False)


def _gathered(difference: Expr, variables: Sequence[sympy.Symbol]) -> Expr:
    """Expand in the variables, and join the constant logarithms into one."""
    groups: dict[Expr, Expr] = {}
    inside = S.One
    for term in Add.make_args(difference):
        count, rest = term.as_coeff_Mul()
        if isinstance(rest, sympy.log) and abs(count) == 1 and not rest.has(*variables):
            inside *= rest.args[0] ** count
            continue
        logs = {
            part: sympy.Dummy() for part in term.atoms(sympy.log)
        }  # their arguments stay factored
        wide = sympy.expand(term.xreplace(logs), power_base=False, power_exp=False)
        for part in Add.make_args(wide.xreplace({dummy: part for part, dummy in logs.items()})):
            coefficient, feature = part.as_independent(*variables, as_Add=False)
            groups[feature] = groups.get(feature, 0) + coefficient
    groups[S.One] = groups.get(S.One, 0) + sympy.log(inside)
    return Add(
        *(with_short_logarithms(coefficient) * feature for feature, coefficient in groups.items())
    )


def with_short_logarithms(expr: Expr) -> Expr:
    """Join the logarithms of fractions and of pi in each sum, and take high powers out of them.

    >>> from sympy import log, pi
    >>> with_short_logarithms(-log(4) - log(2 * pi)), with_short_logarithms(log(7 * 3**100) / 2)
    (-log(8*pi), log(7)/2 + 50*log(3))
    """
    powers: Counter[Expr] = Counter()
    logs, others = [], []
    for term in Add.make_args(expr):
        count, rest = term.as_coeff_Mul()
        argument = rest.args[0] if isinstance(rest, sympy.log) else S.Zero
        fraction, power = argument.as_coeff_exponent(S.Pi)
        if not (fraction.is_Rational and fraction > 0 and power.is_Rational):
            inside = rest.has(sympy.log) and (rest.is_Mul or isinstance(rest, Tail))
            others.append(
                count * rest.func(*map(with_short_logarithms, rest.args)) if inside else term
            )
            continue
        logs.append(term)
        powers[S.Pi] += count * power
        for whole, side in ((fraction.p, count), (fraction.q, -count)):
            for prime in sympy.sieve.primerange(100):
                whole //= prime ** (times := sympy.multiplicity(prime, whole))
                powers[S(prime)] += side * times
            powers[S(whole)] += side * int(whole > 1)
    if not (used := {base: power for base, power in powers.items() if power}):
        return Add(*others)
    unit = sympy.gcd_list(list(used.values()))
    alike = (e * sympy.log(sympy.prod(b for b in used if used[b] == e)) for e in set(used.values()))
    choices = [Add(*logs), Add(*alike)]
    if max(abs(power / unit) for power in used.values()) < 40:
        unit *= -1 if max(used.values()) < 0 else 1
        choices.append(unit * sympy.log(sympy.prod(base ** (e / unit) for base, e in used.items())))
    return Add(*others, min(choices, key=_length))


def _length(logs: Expr) -> float:
    """About how many characters a sum of logarithms takes."""
    digits = sum(math.log10(abs(number.p) * number.q) for number in logs.atoms(sympy.Rational))
    return digits + 3 * sympy.count_ops(logs)
