"""Design for a target: the value of a parameter at which the error is as asked."""

import math
import random
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, pairwise

import sympy
from sympy import Expr, Integer, Rational, Symbol

from .._documents import significant
from .._exact.containers import stable, with_stable_constants
from .._exact.forms import substitute
from .._inputs.numbers import exact
from .._inputs.symbols import by_name, in_symbols
from .._inputs.types import NumberLike
from .._numerics.roots import first_whole
from .._questions.criteria import Criterion
from .._questions.isolating import candidates
from ..errors import InvalidInput, NoClosedForm, Undecided
from ..genetic.objective import RangeLike, read_range
from ..problem import Problem
from .refining import crossing
from .scanning import Curve, cells, scan
from .subjects import Subject, read_subject

CHECK_DIGITS = 30  # a candidate is put in to so many digits,
CHECK_GAP = 1e-10  # and is a solution if it then meets the target to this, relatively
TRIALS, DRAWS = 12, 200  # valid values of the other symbols at which candidates are checked
MAX_COUNTED = 500  # whole numbers that are tried one by one, where the error need not fall steadily


def solve_for(
    problem: Problem | Expr,
    symbol: Symbol | str,
    error: NumberLike | None = None,
    between: RangeLike = None,
    *,
    risk: NumberLike | None = None,
) -> Expr:
    """Return the value of a parameter at which the Bayes error, or the risk, is as asked.

    Parameters
    ----------
    problem : Problem or Expr
        A problem in the symbol, or a formula such as the result of ``Problem.average``. With
        further symbols, the answer must have a formula in them.
    symbol : Symbol or str
        The parameter to solve for. If it takes only whole values, the answer is the least at which
        the error is no more than the target.
    error : number or symbol
        The target, between 0 and 1.
    between : pair, optional
        ``(low, high)``: where to look. An end may be ``None``.
    risk : number or symbol, optional
        A target for the expected loss, in place of ``error``.

    Returns
    -------
    Expr
        A formula if there is one, and else a number that ``sympy.N`` evaluates.

    Raises
    ------
    InvalidInput
        If no value reaches the target, or if several do; ``between`` then picks one.
    NoClosedForm
        If there are further symbols, and no formula.

    Warns
    -----
    UserWarning
        If the error has only estimates. It gives the standard error of the answer.

    Notes
    -----
    Without a formula, the range is scanned: on a grid, where parameters of two classes coincide,
    and round each turning point. That does not prove the solution to be the only one.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> p = sb.Problem(["Normal(0, 1)", "Normal(m, 1)"])
    >>> sb.solve_for(p, "m", error=1e-6, between=(0, None))
    -2*PhiInverse(1/1000000)
    >>> sb.solve_for(sb.Problem(["Binomial(n, 0.2)", "Binomial(n, 0.8)"]), "n", error=0.01)
    13
    """
    if (error is None) == (risk is None):
        raise InvalidInput("solve_for needs one target: error=... or risk=...")
    criterion, given = (Criterion.ERROR, error) if risk is None else (Criterion.RISK, risk)
    subject = read_subject(problem, criterion, "solve_for")
    known = by_name(subject.parameters)
    if str(symbol) not in known:
        raise InvalidInput(f"{symbol} is not a parameter; this problem has {list(known) or 'none'}")
    unknown = known[str(symbol)]
    target = _read_target(subject, unknown, given)
    low, high = read_range(between, f"{unknown} in between")
    _check_counts(subject, unknown)
    curve = Curve(subject.reduced(), unknown, target, _is_whole(subject, unknown))
    others = sorted((target.free_symbols | set(known.values())) - {unknown}, key=str)
    with curve.bar:
        if others:
            return _in_other_symbols(curve, others, low, high)
        solution = _as_number(curve, low, high)
    if curve.accuracy is not None:
        message = f"the {criterion} is simulated, so {unknown} is an estimate: {curve.accuracy}"
        warnings.warn(message, stacklevel=2)
    return solution


def _as_number(curve: Curve, low: float, high: float) -> Expr:
    """Solve where there is no other symbol: by the formula if it inverts, or else by a scan."""
    if curve.is_whole:
        return _least_whole_number(curve, low, high)
    with suppress(NoClosedForm, Undecided):
        roots = candidates(curve.subject.formula(), curve.target, curve.symbol)
        if solutions := _solutions_among(roots, curve, {}, low, high):
            return _only(solutions, curve)
    return _only(_by_scanning(curve, low, high), curve)


def _read_target(subject: Subject, unknown: Symbol, given: object) -> Expr:
    criterion = subject.criterion
    target = in_symbols(exact(given, f"the {criterion}"), subject.parameters)
    if target.has(unknown):
        raise InvalidInput(f"the target {target} must not depend on {unknown}")
    if target.is_number and not (target > 0 and (criterion is Criterion.RISK or target < 1)):
        limits = "be positive" if criterion is Criterion.RISK else "lie between 0 and 1"
        raise InvalidInput(f"the target {criterion} must {limits}, but is {significant(target)}")
    return target


def _check_counts(subject: Subject, unknown: Symbol) -> None:
    """Refuse a count such as n/2, as the search takes every whole value to be valid."""
    whole = {s: sympy.Dummy(integer=True, positive=True) for s in subject.parameters}
    for count in subject.counts():
        if count.has(unknown) and not count.xreplace(whole).is_integer:
            raise InvalidInput(
                f"the count {count} is not whole for every whole {unknown}; make the count itself "
                "a symbol, and solve for that"
            )


def _is_valid(subject: Subject, values: Mapping[Symbol, Expr]) -> bool:
    try:
        subject.subs(values)
    except InvalidInput:
        return False
    return True


def _is_whole(subject: Subject, symbol: Symbol) -> bool:
    """Whether a symbol is declared an integer, or stands where the classes want one."""
    if symbol.is_integer:
        return True
    for whole in (2, 30, 1000):
        if _is_valid(subject, {symbol: Integer(whole)}):
            beside = (whole + Rational(side, 7) for side in (-1, 1))
            return not any(_is_valid(subject, {symbol: value}) for value in beside)
    return False


def _solutions_among(
    roots: Sequence[Expr], curve: Curve, others: Mapping[Symbol, Expr], low: float, high: float
) -> list[Expr]:
    """Return the candidates that solve the problem at these values of the other symbols."""
    subject = curve.subject.subs({s: v for s, v in others.items() if s in curve.subject.parameters})
    target = substitute(curve.target, others)
    numeric = Curve(subject, curve.symbol, target, curve.is_whole)
    found: dict[Expr, Expr] = {}
    for root in map(with_stable_constants, roots):
        value = stable(substitute(root, others)).evalf(CHECK_DIGITS)
        if not (value.is_Number and value.is_finite and low <= value <= high):
            continue
        with suppress(InvalidInput):
            if curve.is_whole:
                whole = int(sympy.ceiling(value))
                is_solution = numeric.gap(whole) <= 0 and not numeric.sample(whole - 1) <= 0
            else:
                is_solution = abs(numeric.gap(Rational(str(value)))) < CHECK_GAP
            if is_solution:
                found.setdefault(value.evalf(CHECK_DIGITS - 5), root)
    return [found[value] for value in sorted(found)]


def _in_other_symbols(curve: Curve, others: Sequence[Symbol], low: float, high: float) -> Expr:
    """Invert the formula, and keep the one branch that holds at trial values of the others."""
    symbol, listed = curve.symbol, ", ".join(map(str, others))
    cure = f"give {listed} values, with Problem.subs for a parameter"
    try:
        roots = candidates(curve.subject.formula(), curve.target, symbol)
    except NoClosedForm:
        raise NoClosedForm(f"{symbol} has no formula in {listed}; {cure}") from None
    branches = set()
    for values in islice(_trial_values(curve, others), TRIALS):
        if solutions := _solutions_among(roots, curve, values, low, high):
            branches.add(_only(solutions, curve))
    if len(branches) != 1:
        raise NoClosedForm(
            f"no one formula gives {symbol} for all {listed}; state their signs with assume=, "
            f"or {cure}"
        )
    return sympy.ceiling(branches.pop()) if curve.is_whole else branches.pop()


def _trial_values(curve: Curve, others: Sequence[Symbol]) -> Iterator[dict[Symbol, Expr]]:
    """Yield valid values of the other symbols, of both signs and several sizes."""
    rng, parameters = random.Random(0), set(curve.subject.parameters)
    for _ in range(DRAWS):
        values = {}
        for symbol in others:
            size = Rational(rng.randint(1, 99), rng.choice([1, 10, 100, 1000]))
            if symbol.is_integer:
                size = sympy.ceiling(size)
            values[symbol] = size if symbol.is_nonnegative else rng.choice([-1, 1]) * size
        own = {symbol: value for symbol, value in values.items() if symbol in parameters}
        target = substitute(curve.target, values)
        if target.is_positive and _is_valid(curve.subject, own):
            yield values


def _by_scanning(curve: Curve, low: float, high: float) -> list[Expr]:
    roots: dict[float, Expr] = {}
    jumps = []
    for cell in cells(curve, low, high):
        scan(curve, *cell)
        samples = curve.within(*cell)
        roots |= {point: exact(point) for point, gap in samples if gap == 0}
        for (left, before), (right, after) in pairwise(samples):
            if before * after < 0:
                root = crossing(curve, left, right)
                if root is None:
                    jumps.append(f"{left:.6g} and {right:.6g}")
                else:
                    roots[(left + right) / 2] = root
    if jumps and not roots:
        raise InvalidInput(
            f"no value of {curve.symbol} gives this {curve.criterion}: it jumps past the target "
            f"between {jumps[0]}; see sb.sweep there, and choose another target"
        )
    return [roots[point] for point in sorted(roots)]


def _least_whole_number(curve: Curve, low: float, high: float) -> Integer:
    low = low if math.isinf(low) else math.ceil(low)
    high = high if math.isinf(high) else math.floor(high)
    if low > high:
        raise _unreachable(curve)
    for cell in cells(curve, low, high):
        scan(curve, *cell)
        samples = curve.within(low, high)
        reaching = [index for index, (_, gap) in enumerate(samples) if gap <= 0]
        if not reaching:
            continue
        first, reached = int(samples[0][0]), int(samples[reaching[0]][0])
        if reaching[0] > 0:
            short = int(samples[reaching[0] - 1][0])
            reached = first_whole(lambda whole: curve.sample(whole) <= 0, short, reached)
        elif math.isinf(cell[0]) and first < cell[1]:
            raise InvalidInput(
                f"ever lower values of {curve.symbol} reach the target; give between=(low, high)"
            )
        if curve.subject.may_zigzag:
            counted = range(max(first, reached - MAX_COUNTED), reached + 1)
            reached = next(whole for whole in counted if curve.sample(whole) <= 0)
        if noise := curve.noise.get(reached):
            curve.accuracy = f"the {curve.criterion} there is known to {noise:.1%}"
        return Integer(reached)
    raise _unreachable(curve)


def _only(solutions: Sequence[Expr], curve: Curve) -> Expr:
    if not solutions:
        raise _unreachable(curve)
    if len(solutions) > 1:
        shown = [significant(root) if root.is_number else str(root) for root in solutions[:4]]
        raise InvalidInput(
            f"several values of {curve.symbol} give this {curve.criterion}, such as "
            f"{', '.join(shown)}; pick one with between=(low, high)"
        )
    return solutions[0]


def _unreachable(curve: Curve) -> InvalidInput:
    if not curve.samples:
        return InvalidInput(f"no valid value of {curve.symbol} was found; check between=")
    closest, gap = min(curve.samples.items(), key=lambda sample: abs(sample[1]))
    return InvalidInput(
        f"no value of {curve.symbol} reaches the {curve.criterion} {significant(curve.target)}: "
        f"the nearest found is {significant(curve.target * sympy.exp(gap))}, at {curve.symbol} = "
        f"{closest:.6g}; change the target, or widen between"
    )
