"""The derivation of the mean error of the linear plug-in rule."""

from collections.abc import Callable, Iterator

import sympy
from sympy import Expr, Function, S, Symbol, sqrt

from .._documents import Block, Cell, Formula, Table, say
from .._exact.special import Phi
from ..errors import InvalidInput
from ..learning import AndersonStatistic
from ..learning.mean_error import ExpectedError, MeanError
from .checks import simulated_check
from .lesson import Lesson, Step, lesson_of
from .letters import Alphabet, stem_of
from .notation import ERROR, brief, valued

W = Symbol("W")
LETTERS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("e", "h", "r", "w", "y", "z", "gamma", "lambda", "nu", "psi"), ()),
    **dict.fromkeys(("J", "L", "M", "Q", "chi"), ()),
    "N": ("p", "P"),  # the dimension
    "n": ("l", "t"),  # a sample size
    "d": ("delta", "Delta"),  # the distance
    "c": ("t", "tau"),  # the threshold
    "q": ("p", "omega"),  # a prior
    "k": ("kappa", "rho"),  # the cosine of the angle
    "s": ("u", "eta"),  # the degrees of freedom less the dimension
    "D": ("V", "U"),  # a variance
}
DRAWS = 200_000
MOMENTS_TASK = "Find the mean and the variance of W in each class."


@lesson_of.register
def lesson(result: AndersonStatistic | MeanError) -> Lesson:
    """Return the derivation for an ``AndersonStatistic``, or a number from ``expected_error``."""
    statistic, threshold, prior = result, S.Zero, S.Half
    if not isinstance(result, AndersonStatistic):
        known, dimension, first, second, distance, threshold, prior = result.arguments
        statistic = AndersonStatistic(
            dimension, first, second, distance, "known" if known else "estimated"
        )
        if threshold == 0 and first == second:  # then the priors do not matter
            prior = S.Half
    priors = [prior, 1 - prior]
    letters = _letters(statistic, threshold, prior)
    steps = [
        _problem(statistic, letters, threshold, priors),
        _factors(statistic, letters),
        _moments(statistic, letters),
        *_law(statistic, letters),
    ]
    steps.append(_error(statistic, letters, threshold, priors))
    if statistic.error(priors, threshold).is_number:
        steps.append(_check(statistic, threshold, priors))
    return Lesson("The mean error of the plug-in rule", steps)


def _letters(statistic: AndersonStatistic, threshold: Expr, prior: Expr) -> Alphabet:
    """Leave the user every letter to which they give another meaning than the lesson does."""
    meanings = {
        "N": [statistic.dimension],
        "n": [statistic.n1, statistic.n2],
        "d": [statistic.distance],
        "c": [threshold],
        "q": [prior],
    }
    taken = [
        symbol.name
        for usual, values in meanings.items()
        for value in values
        for symbol in value.free_symbols
        if symbol != value or stem_of(symbol.name) != usual
    ]
    return Alphabet(taken, LETTERS)


def _problem(
    statistic: AndersonStatistic, letters: Alphabet, threshold: Expr, priors: list[Expr]
) -> Step:
    size, n1, n2, d, c, q1, q2 = letters.symbols("N n_1 n_2 d c q_1 q_2")
    covariance = "S is the pooled covariance, which estimates K"
    if statistic.is_known:
        covariance = "K is known"
    given = [
        statistic.dimension,
        statistic.n1,
        statistic.n2,
        statistic.distance,
        threshold,
        *priors,
    ]
    return Step(
        "The problem",
        [
            say(
                "Two normal classes in %s dimensions share a covariance K, and lie a Mahalanobis "
                "distance %s apart. From %s and %s samples we have the means %s and %s, and "
                f"{covariance}. Anderson's statistic is",
                *(size, d, n1, n2, Symbol("m_1"), Symbol("m_2")),
            ),
            Formula(W, "=", statistic.form),
            say(
                "Class 1 is chosen where %s ≥ %s. These are the values, with the two priors.", W, c
            ),
            Table([size, n1, n2, d, c, q1, q2], [list(map(brief, given))]),
            "Find the error, averaged over the training samples.",
        ],
    )


def _factors(statistic: AndersonStatistic, letters: Alphabet) -> Step:
    m1, m2, x = sympy.symbols("m_1 m_2 x")
    y, z, h, gamma, n1, n2 = letters.symbols("y z h gamma n_1 n_2")
    first = statistic.factors(1)
    shift = sympy.Mul(S.Half, m1 + m2, evaluate=False)
    return Step(
        "Two normal vectors",
        [
            "A linear map of the data leaves W as it is, so let K be the identity, and put the "
            "means on the first axis. W is made of",
            Formula(y, "=", m1 - m2),
            Formula(z, "=", [x, sympy.Mul(-1, shift, evaluate=False)]),
            say(
                "The pairs of their coordinates are independent and normal. The first pair has "
                "the means %s and %s in class 1, where the second changes sign for class 2. All "
                "others have the means 0. Each pair has the covariance",
                *first.mean,
            ),
            Formula(sympy.ImmutableMatrix([[h, gamma], [gamma, 1 + h / 4]]), "=", first.covariance),
            say("with %s = %s and %s = %s.", h, 1 / n1 + 1 / n2, 2 * gamma, 1 / n2 - 1 / n1),
        ],
        "Whiten the data, and find the joint law of the two vectors of which W is made.",
    )


def _moments(statistic: AndersonStatistic, letters: Alphabet) -> Step:
    M, D, J, s, h, gamma, nu = letters.symbols("M D J s h gamma nu")
    size, n1, n2, d = letters.symbols("N n_1 n_2 d")
    mean, variance = (Function(name)(W) for name in ("E", "Var"))
    blocks: list[Block] = [
        letters.say(
            "The moments of the scalar product of $y and $z are sums over the coordinates. In "
            "class 1 its mean $M and its variance $D are"
        ),
        Formula(M, "=", [d**2 / 2, size * gamma]),
        Formula(D, "=", [d**2 * (1 + 1 / n2), size * (h + h**2 / 4 + gamma**2)]),
    ]
    if not statistic.is_known:
        blocks += [
            letters.say(
                "S is independent of $y and $z, and has a Wishart law with %s = %s degrees of "
                "freedom. With %s = %s, the moments of its inverse give",
                *(nu, n1 + n2 - 2, s, nu - size),
            ),
            Formula(mean, "=", nu * M / (s - 1)),
            Formula(variance, "=", nu**2 * (D + J / s + 2 * M**2 / (s - 1)) / ((s - 1) * (s - 3))),
            Formula(J, "=", (size - 1) * (size * (n1 + n2 + 1) / (n1 * n2) + d**2 * (1 + 1 / n1))),
        ]
    blocks.append("For class 2, exchange the two sample sizes, and change the sign of the mean.")
    arguments = sympy.Tuple(statistic.dimension, statistic.n1, statistic.n2, statistic.distance)
    if arguments.free_symbols:
        return Step("The mean and the variance", blocks, MOMENTS_TASK)

    def cell(moment: Callable[[int], Expr], given: int) -> Cell:
        try:
            return brief(moment(given))
        except InvalidInput:
            return "does not exist"

    rows = [
        [str(given), cell(statistic.mean, given), cell(statistic.variance, given)]
        for given in (1, 2)
    ]
    rows.append(
        ["1, with endless samples", brief(statistic.distance**2 / 2), brief(statistic.distance**2)]
    )
    return Step(
        "The mean and the variance", [*blocks, Table(["class", mean, variance], rows)], MOMENTS_TASK
    )


def _law(statistic: AndersonStatistic, letters: Alphabet) -> Iterator[Step]:
    Q, k, h, gamma, nu, psi = letters.symbols("Q k h gamma nu psi")
    size, n1, n2, d = letters.symbols("N n_1 n_2 d")
    weights, shifts = letters.symbols("w_1 w_2"), letters.symbols("lambda_1 lambda_2")
    chi, turned = Function("chi"), letters.symbol("Q", k)
    rows = []
    for given in (1, 2):
        law = statistic.chi_squares(given)
        rows.append(
            [str(given), *map(brief, (law.weights[0], -law.weights[1], *law.noncentrality))]
        )
    r, whole = letters.symbols("r L")
    numbers: list[Block] = [Table(["class", *weights, *shifts], rows)]
    if sympy.Tuple(statistic.n1, statistic.n2, statistic.distance).free_symbols:
        numbers = [
            say(
                "In class 1, with %s = %s and %s = %s,",
                r**2,
                h + h**2 / 4,
                whole,
                d**2 * (n1 + 1) * n2 / (n1 + n2 + 1),
            ),
            *(Formula(2 * w, "=", r + side * gamma) for w, side in zip(weights, (1, -1))),
            *(
                Formula(r * s, "=", w * whole + side * d**2 / 2)
                for s, w, side in zip(shifts, weights[::-1], (1, -1))
            ),
        ]
    yield Step(
        "A difference of chi-squares",
        [
            letters.say(
                "Scale $y and $z to unit variance. Their sum and their difference are then "
                "independent, and the scalar product $Q of $y and $z is a difference of two "
                "noncentral chi-squares. Each shows its degrees of freedom and its noncentrality:"
            ),
            Formula(
                Q,
                "=",
                [side * w * chi(size, s) ** 2 for w, s, side in zip(weights, shifts, (1, -1))],
            ),
            *numbers,
            *([letters.say("With K known, W is $Q.")] if statistic.is_known else []),
        ],
        "Write the scalar product as a difference of two independent sums of squares.",
    )
    if statistic.is_known:
        return
    blocks: list[Block] = [
        letters.say(
            "The inverse of S stretches $y by an independent chi-square, and turns it by an angle "
            "%s. Given %s = %s,",
            *(psi, k, sympy.cos(psi)),
        ),
        Formula(W, "=", nu * turned / (k * chi(nu - size + 1) ** 2)),
        letters.say(
            "%s is the scalar product with $y so turned, and again a difference of chi-squares.",
            turned,
        ),
        letters.say("On the line there is no angle: $k is 1.")
        if statistic.dimension == 1
        else say(
            "%s has the beta law with the shapes %s and %s.",
            *(k**2, (statistic.dof - statistic.dimension + 2) / 2, (statistic.dimension - 1) / 2),
        ),
    ]
    yield Step("The estimated covariance", blocks, "Say how the estimate S changes the law of W.")


def _error(
    statistic: AndersonStatistic, letters: Alphabet, threshold: Expr, priors: list[Expr]
) -> Step:
    error, names = statistic.error(priors, threshold), letters.symbols("e_1 e_2")
    how = (
        "On the line, W is wrong when $y and $z differ in sign from what they should: two "
        "quadrants of a normal pair."
        if statistic.dimension == 1 and threshold == 0
        else "Its chance comes from inverting the moment generating function along a contour"
        + ("." if statistic.is_known else ", after averaging over the angle.")
    )
    blocks: list[Block] = [
        letters.say(
            f"A point of class 1 is lost where W < $c, and one of class 2 elsewhere. {how}"
        ),
        *(valued(name, value) for name, value in zip(names, statistic.errors(threshold))),
        Formula(
            ERROR,
            "=",
            [q * e for q, e in zip(priors, names)],
            *(["≈", error.evalf(8)] if error.is_number else []),
        ),
    ]
    for kind in {type(node) for node in error.atoms(ExpectedError)}:
        blocks.append(
            f"{kind.__name__} stands for that integral. Its arguments are the dimension, the two "
            "sample sizes, the distance, the threshold and the first prior."
        )
    limit = Phi(-statistic.distance / 2)
    if threshold == 0 and statistic.distance != 0 and error.is_number:
        others = statistic.okamoto(priors), statistic.deev_raudys(priors), limit
        rows = [[value.evalf(6) for value in others]]
        blocks += [
            "Compare two approximations, and the limit.",
            Table(["Okamoto", "Deev and Raudys", limit], rows),
        ]
    elif threshold == 0:
        blocks.append(say("With endless samples it tends to %s.", limit))
    return Step(
        "The mean error", blocks, "Find the error of each class, and compare it with the limit."
    )


def _check(statistic: AndersonStatistic, threshold: Expr, priors: list[Expr]) -> Step:
    draws = [statistic.sample(DRAWS, given, seed=given) < float(threshold) for given in (1, 2)]
    rates = [draws[0].mean(), 1 - draws[1].mean()]
    value = sum(float(q) * rate for q, rate in zip(priors, rates))
    standard_error = float(
        sqrt(sum(q**2 * rate * (1 - rate) for q, rate in zip(priors, rates)) / DRAWS)
    )
    words = f"Draw W {DRAWS:,} times for each class, and count the mistakes."
    return simulated_check(words, float(statistic.error(priors, threshold)), value, standard_error)
