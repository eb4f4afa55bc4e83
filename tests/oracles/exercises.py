"""Classic exercises in symbols, with the boundaries and the error as a textbook writes them."""

from typing import NamedTuple

import sympy
from sympy import (
    Expr,
    Identity,
    Piecewise,
    Rational,
    S,
    ZeroMatrix,
    atan,
    ceiling,
    exp,
    eye,
    floor,
    log,
    pi,
    sqrt,
)

import symbolic_bayes as sb
from symbolic_bayes import BetaI, GammaP, GammaQ, Normal, Phi
from symbolic_bayes import MultivariateNormal as MVN

x, m, m0, m1, rho = sympy.symbols("x m m0 m1 rho", real=True)
s, s0, s1, a, b, c, k = sympy.symbols("s s0 s1 a b c k", positive=True)
A, D, p, q, r, t = sympy.symbols("A D p q r t", positive=True)
n, d = sympy.symbols("n d", positive=True, integer=True)
# Values that meet the assumptions of every exercise.
VALUES = {m: "1/7", m0: "1/3", m1: 2, rho: "1/4", s: "3/2", s0: "6/5", s1: 2, a: "4/3", b: 3}
VALUES |= {c: "9/4", k: "5/2", A: "11/5", D: "1/2", p: "3/5", q: "2/5", r: "1/5", t: "3/10"}
POINT = {symbol: Rational(value) for symbol, value in (VALUES | {n: 4, d: 5}).items()}


class Exercise(NamedTuple):
    """``boundaries`` is None in space, and where the scale of a statistic is a matter of taste."""

    classes: list
    boundaries: list[Expr] | None
    error: Expr
    options: dict
    count: Expr = S.One

    def problem(self):
        return sb.Problem(self.classes, **self.options).repeated(self.count)


def exercise(classes, boundaries, error, count=S.One, **options):
    return Exercise(classes, boundaries, error, options, count)


def typed(formula, low, high=sympy.oo):
    return Piecewise((formula, (x > low) & (x < high)), (0, True))


def powers(ratio, first, second):
    return (1 + ratio**first - ratio**second) / 2


def gammas(shape, upper, lower):
    return (GammaQ(shape, upper) + GammaP(shape, lower)) / 2


half, priors, odds = S.Half, [q, 1 - q], log(q / (1 - q))
cut, rate_cut = a * b * log(b / a) / (b - a), log(b / a) / (b - a)
radius, shell = sqrt(2 * log(s1 / s0) / (s1**2 - s0**2)), log(s1 / s0) / (s1**2 - s0**2)
two_rates = powers(a / b, b / (b - a), a / (b - a))
two_squares = powers(s0 / s1, 2 * s1**2 / (s1**2 - s0**2), 2 * s0**2 / (s1**2 - s0**2))
count, n_count = floor((b - a) / log(b / a)) + 1, floor(n * (b - a) / log(b / a)) + 1
heads = floor(n * log((1 - r) / (1 - p)) / log(p * (1 - r) / (r * (1 - p)))) + 1
trials = ceiling(log(p / r) / log((1 - r) / (1 - p)))
doubt, gap = log((1 - t) / t), sqrt(a**2 + b**2)
beta_cut = (sympy.beta(b, c) / sympy.beta(a, c)) ** (1 / (b - a))
correlated = sympy.Matrix([[1, rho], [rho, 1]])


def with_prior(distance):
    return q * Phi(-distance / 2 - odds / distance) + (1 - q) * Phi(-distance / 2 + odds / distance)


EXERCISES = {
    # Normals
    "on-off": exercise([Normal(0, s), Normal(A, s)], [A / 2], Phi(-A / (2 * s))),
    "antipodal": exercise([Normal(-A, s), Normal(A, s)], [0], Phi(-A / s)),
    "energy": exercise(
        [Normal(-sqrt(c), sqrt(k / 2)), Normal(sqrt(c), sqrt(k / 2))], [0], Phi(-sqrt(2 * c / k))
    ),
    "two-means": exercise(
        [Normal(m0, s), Normal(m1, s)], [(m0 + m1) / 2], Phi((m0 - m1) / (2 * s)), assume=m0 < m1
    ),
    "shifted": exercise([Normal(m, s), Normal(m + A, s)], [m + A / 2], Phi(-A / (2 * s))),
    "on-off-prior": exercise(
        [Normal(0, s), Normal(A, s)], [A / 2 + s**2 * odds / A], with_prior(A / s), priors=priors
    ),
    "antipodal-prior": exercise(
        [Normal(-A, s), Normal(A, s)], [s**2 * odds / (2 * A)], with_prior(2 * A / s), priors=priors
    ),
    "two-means-prior": exercise(
        [Normal(m0, s), Normal(m1, s)],
        [(m0 + m1) / 2 + s**2 * odds / (m1 - m0)],
        with_prior((m1 - m0) / s),
        priors=priors,
        assume=m0 < m1,
    ),
    "two-costs": exercise(
        [Normal(0, s), Normal(A, s)],
        [A / 2 + s**2 * log(a / b) / A],
        (Phi(-A / (2 * s) - s * log(a / b) / A) + Phi(-A / (2 * s) + s * log(a / b) / A)) / 2,
        loss=[[0, a], [b, 0]],
    ),
    "costs-and-prior": exercise(
        [Normal(0, 1), Normal(A, 1)],
        [A / 2 + log(a * q / (b * (1 - q))) / A],
        q * Phi(-A / 2 - log(a * q / (b * (1 - q))) / A)
        + (1 - q) * Phi(-A / 2 + log(a * q / (b * (1 - q))) / A),
        priors=priors,
        loss=[[0, a], [b, 0]],
    ),
    "reject": exercise(
        [Normal(-A, s), Normal(A, s)],
        [-(s**2) * doubt / (2 * A), s**2 * doubt / (2 * A)],
        Phi(-A / s - s * doubt / (2 * A)),
        reject=t,
        assume=t < half,
    ),
    "reject-two-means": exercise(
        [Normal(m0, s), Normal(m1, s)],
        [(m0 + m1) / 2 + side * s**2 * doubt / (m1 - m0) for side in (-1, 1)],
        Phi((m0 - m1) / (2 * s) - s * doubt / (m1 - m0)),
        reject=t,
        assume=[t < half, m0 < m1],
    ),
    "two-deviations": exercise(
        [Normal(0, s0), Normal(0, s1)],
        [-s0 * s1 * radius, s0 * s1 * radius],
        half + Phi(-s1 * radius) - Phi(-s0 * radius),
        assume=s0 < s1,
    ),
    "two-deviations-about-m": exercise(
        [Normal(m, s0), Normal(m, s1)],
        [m - s0 * s1 * radius, m + s0 * s1 * radius],
        half + Phi(-s1 * radius) - Phi(-s0 * radius),
        assume=s0 < s1,
    ),
    "two-variances": exercise(
        [Normal(0, sqrt(a)), Normal(0, sqrt(b))],
        [-sqrt(cut), sqrt(cut)],
        half + Phi(-sqrt(b * rate_cut)) - Phi(-sqrt(a * rate_cut)),
        assume=a < b,
    ),
    "signal-in-noise": exercise(
        [Normal(0, 1), Normal(0, sqrt(1 + c))],
        [side * sqrt((1 + c) * log(1 + c) / c) for side in (-1, 1)],
        half + Phi(-sqrt((1 + c) * log(1 + c) / c)) - Phi(-sqrt(log(1 + c) / c)),
    ),
    "wider-by-k": exercise(
        [Normal(0, s), Normal(0, k * s)],
        [side * k * s * sqrt(2 * log(k) / (k**2 - 1)) for side in (-1, 1)],
        half + Phi(-k * sqrt(2 * log(k) / (k**2 - 1))) - Phi(-sqrt(2 * log(k) / (k**2 - 1))),
        assume=k > 1,
    ),
    "three-levels": exercise(
        [Normal(j * A, s) for j in (-1, 0, 1)], [-A / 2, A / 2], 4 * Phi(-A / (2 * s)) / 3
    ),
    "four-levels": exercise(
        [Normal(j * A, s) for j in (-3, -1, 1, 3)], [-2 * A, 0, 2 * A], 3 * Phi(-A / s) / 2
    ),
    "three-means": exercise(
        [Normal(0, s), Normal(a, s), Normal(b, s)],
        [a / 2, (a + b) / 2],
        2 * (Phi(-a / (2 * s)) + Phi((a - b) / (2 * s))) / 3,
        assume=a < b,
    ),
    "lognormals": exercise(
        [sb.LogNormal(m0, s), sb.LogNormal(m1, s)],
        [exp((m0 + m1) / 2)],
        Phi((m0 - m1) / (2 * s)),
        assume=m0 < m1,
    ),
    "lognormal-medians": exercise(
        [sb.LogNormal(log(j), s) for j in (a, b)],
        [sqrt(a * b)],
        Phi(-log(b / a) / (2 * s)),
        assume=a < b,
    ),
    # Other shifts
    "laplaces": exercise(
        [sb.Laplace(m0, b), sb.Laplace(m1, b)],
        [(m0 + m1) / 2],
        exp((m0 - m1) / (2 * b)) / 2,
        assume=m0 < m1,
    ),
    "laplaces-prior": exercise(
        [sb.Laplace(-A, b), sb.Laplace(A, b)],
        [b * odds / 2],
        sqrt(q * (1 - q)) * exp(-A / b),
        priors=priors,
        assume=abs(odds) < 2 * A / b,
    ),
    "cauchys": exercise(
        [sb.Cauchy(m0, b), sb.Cauchy(m1, b)],
        [(m0 + m1) / 2],
        half - atan((m1 - m0) / (2 * b)) / pi,
        assume=m0 < m1,
    ),
    "logistics": exercise([sb.Logistic(-A, s), sb.Logistic(A, s)], [0], 1 / (1 + exp(A / s))),
    "logistics-two-means": exercise(
        [sb.Logistic(m0, s), sb.Logistic(m1, s)],
        [(m0 + m1) / 2],
        1 / (1 + exp((m1 - m0) / (2 * s))),
        assume=m0 < m1,
    ),
    "students": exercise(
        [sb.StudentT(k, -A), sb.StudentT(k, A)], [0], BetaI(k / 2, half, k / (k + A**2)) / 2
    ),
    "uniforms": exercise(
        [sb.Uniform(0, a), sb.Uniform(D, a + D)], [a], (a - D) / (2 * a), assume=a > D
    ),
    "triangles": exercise(
        [sb.Triangular(-a, a, 0), sb.Triangular(D - a, D + a, D)],
        [D / 2],
        (1 - D / (2 * a)) ** 2 / 2,
        assume=2 * a > D,
    ),
    "delayed": exercise(
        [typed(k * exp(-k * x), 0), typed(k * exp(-k * (x - A)), A)], [A], exp(-k * A) / 2
    ),
    "gumbels": exercise(
        [sb.Gumbel(1, 0), sb.Gumbel(1, A)],
        [log((exp(A) - 1) / A)],
        (1 - exp(-A / (exp(A) - 1)) + exp(-A * exp(A) / (exp(A) - 1))) / 2,
    ),
    # Scales and shapes
    "rates": exercise([sb.Exponential(a), sb.Exponential(b)], [rate_cut], two_rates, assume=a < b),
    "mean-lives": exercise(
        [sb.Exponential(1 / a), sb.Exponential(1 / b)], [cut], two_rates, assume=a < b
    ),
    "faster-by-k": exercise(
        [sb.Exponential(a), sb.Exponential(k * a)],
        [log(k) / (a * (k - 1))],
        (1 + k ** (-k / (k - 1)) - k ** (-1 / (k - 1))) / 2,
        assume=k > 1,
    ),
    "rates-prior": exercise(
        [sb.Exponential(a), sb.Exponential(b)],
        [log(b * (1 - q) / (a * q)) / (b - a)],
        q * (1 - (a * q / (b * (1 - q))) ** (a / (b - a)))
        + (1 - q) * (a * q / (b * (1 - q))) ** (b / (b - a)),
        priors=priors,
        assume=[a < b, a * q < b * (1 - q)],
    ),
    "rayleighs": exercise(
        [sb.Rayleigh(s0), sb.Rayleigh(s1)], [2 * s0 * s1 * sqrt(shell)], two_squares, assume=s0 < s1
    ),
    "maxwells": exercise(
        [sb.Maxwell(s0), sb.Maxwell(s1)],
        [s0 * s1 * sqrt(6 * shell)],
        gammas(3 * half, 3 * s1**2 * shell, 3 * s0**2 * shell),
        assume=s0 < s1,
    ),
    "gammas": exercise(
        [sb.Gamma(k, a), sb.Gamma(k, b)],
        [k * cut],
        gammas(k, k * cut / a, k * cut / b),
        assume=a < b,
    ),
    "erlangs": exercise(
        [sb.Gamma(k, b), sb.Gamma(k + 1, b)], [k * b], (GammaQ(k, k) + GammaP(k + 1, k)) / 2
    ),
    "inverse-gammas": exercise(
        [sb.GammaInverse(k, a), sb.GammaInverse(k, b)],
        [1 / (k * rate_cut)],
        gammas(k, k * b * rate_cut, k * a * rate_cut),
        assume=a < b,
    ),
    "nakagamis": exercise(
        [sb.Nakagami(k, a), sb.Nakagami(k, b)],
        [sqrt(cut)],
        gammas(k, k * cut / a, k * cut / b),
        assume=a < b,
    ),
    "weibulls": exercise(
        [sb.Weibull(a, k), sb.Weibull(b, k)],
        [a * b * (k * log(b / a) / (b**k - a**k)) ** (1 / k)],
        powers(a / b, k * b**k / (b**k - a**k), k * a**k / (b**k - a**k)),
        assume=a < b,
    ),
    "paretos": exercise(
        [sb.Pareto(c, b), sb.Pareto(c, a)], [c * (b / a) ** (1 / (b - a))], two_rates, assume=a < b
    ),
    "pareto-minima": exercise(
        [sb.Pareto(a, k), sb.Pareto(b, k)], [b], (a / b) ** k / 2, assume=a < b
    ),
    "laplace-scales": exercise(
        [sb.Laplace(0, a), sb.Laplace(0, b)], [-cut, cut], two_rates, assume=a < b
    ),
    "cauchy-scales": exercise(
        [sb.Cauchy(0, a), sb.Cauchy(0, b)],
        [-sqrt(a * b), sqrt(a * b)],
        2 * atan(sqrt(a / b)) / pi,
        assume=a < b,
    ),
    "nested-uniforms": exercise(
        [sb.Uniform(0, a), sb.Uniform(0, b)], [a], a / (2 * b), assume=a < b
    ),
    "uniform-exponential": exercise(
        [sb.Uniform(0, a), sb.Exponential(1 / b)], [a], (1 - exp(-a / b)) / 2, assume=a < b
    ),
    "tall-exponential": exercise(
        [sb.Uniform(0, b), sb.Exponential(a)],
        [log(a * b) / a, b],
        ((1 + log(a * b)) / (a * b) - exp(-a * b)) / 2,
        assume=a * b > 1,
    ),
    "mirrored-betas": exercise(
        [sb.Beta(a, b), sb.Beta(b, a)], [half], BetaI(b, a, half), assume=a < b
    ),
    "mirrored-powers": exercise([sb.Beta(1, k), sb.Beta(k, 1)], [half], 2**-k, assume=k > 1),
    "betas-of-one-shape": exercise(
        [sb.Beta(a, c), sb.Beta(b, c)],
        [beta_cut],
        (BetaI(b, c, beta_cut) + BetaI(c, a, 1 - beta_cut)) / 2,
        assume=a < b,
    ),
    "power-laws": exercise(
        [sb.Beta(a, 1), sb.Beta(b, 1)], [(a / b) ** (1 / (b - a))], two_rates, assume=a < b
    ),
    "typed-power-laws": exercise(
        [typed(j * x ** (j - 1), 0, 1) for j in (a, b)],
        [(a / b) ** (1 / (b - a))],
        two_rates,
        assume=a < b,
    ),
    "typed-ramps": exercise(
        [typed(2 - 2 * x, 0, 1), typed(2 * x, 0, 1)], [q], q * (1 - q), priors=priors
    ),
    "typed-rayleighs": exercise(
        [typed(2 * j * x * exp(-j * x**2), 0) for j in (a, b)],
        [sqrt(rate_cut)],
        two_rates,
        assume=a < b,
    ),
    "rayleighs-prior": exercise(
        [sb.Rayleigh(s0), sb.Rayleigh(s1)],
        [s0 * s1 * sqrt(2 * log(q * s1**2 / ((1 - q) * s0**2)) / (s1**2 - s0**2))],
        q * ((1 - q) * s0**2 / (q * s1**2)) ** (s1**2 / (s1**2 - s0**2))
        + (1 - q) * (1 - ((1 - q) * s0**2 / (q * s1**2)) ** (s0**2 / (s1**2 - s0**2))),
        priors=priors,
        assume=[s0 < s1, (1 - q) * s0**2 < q * s1**2],
    ),
    "rarer-slow-rate": exercise(
        [sb.Exponential(a), sb.Exponential(b)],
        [log(b * (1 - q) / (a * q)) / (b - a)],
        q * (1 - (a * q / (b * (1 - q))) ** (a / (b - a)))
        + (1 - q) * (a * q / (b * (1 - q))) ** (b / (b - a)),
        priors=priors,
        assume=[a < b, q < half],
    ),
    "laplaces-reject": exercise(
        [sb.Laplace(0, b), sb.Laplace(4 * A, b)],
        [2 * A - b * doubt / 2, 2 * A + b * doubt / 2],
        sqrt(t / (1 - t)) * exp(-2 * A / b) / 2,
        reject=t,
        assume=[t < half, doubt < 4 * A / b],
    ),
    "flat-and-power": exercise(
        [sb.Uniform(0, 1), sb.Beta(k, 1)],
        [k ** (-1 / (k - 1))],
        (1 + k ** (-k / (k - 1)) - k ** (-1 / (k - 1))) / 2,
        assume=k > 1,
    ),
    # Counts
    "poissons": exercise(
        [sb.Poisson(a), sb.Poisson(b)],
        [count],
        (GammaP(count, a) + GammaQ(count, b)) / 2,
        assume=a < b,
    ),
    "photons": exercise(
        [sb.Poisson(b), sb.Poisson(b + c)],
        [floor(c / log(1 + c / b)) + 1],
        (GammaP(floor(c / log(1 + c / b)) + 1, b) + GammaQ(floor(c / log(1 + c / b)) + 1, b + c))
        / 2,
    ),
    "poissons-reversed": exercise(
        [sb.Poisson(b), sb.Poisson(a)],
        [ceiling((b - a) / log(b / a))],
        (GammaP(ceiling((b - a) / log(b / a)), a) + GammaQ(ceiling((b - a) / log(b / a)), b)) / 2,
        assume=a < b,
    ),
    "binomials": exercise(
        [sb.Binomial(n, r), sb.Binomial(n, p)],
        [heads],
        (BetaI(heads, n - heads + 1, r) + BetaI(n - heads + 1, heads, 1 - p)) / 2,
        assume=r < p,
    ),
    "majority": exercise(
        [sb.Binomial(2 * n + 1, r), sb.Binomial(2 * n + 1, 1 - r)],
        [n + 1],
        BetaI(n + 1, n + 1, r),
        assume=r < half,
    ),
    "even-vote": exercise(
        [sb.Binomial(2 * n, r), sb.Binomial(2 * n, 1 - r)],
        [n + 1],
        (BetaI(n, n + 1, r) + BetaI(n + 1, n, r)) / 2,
        assume=r < half,
    ),
    "geometrics": exercise(
        [sb.Geometric(r), sb.Geometric(p)],
        [trials + 1],
        (1 - (1 - r) ** trials + (1 - p) ** trials) / 2,
        assume=r < p,
    ),
    "symmetric-channel": exercise([sb.Bernoulli(r), sb.Bernoulli(1 - r)], [1], r, assume=r < half),
    "channel-prior": exercise(
        [sb.Bernoulli(r), sb.Bernoulli(1 - r)], [1], r, priors=priors, assume=[r < q, q < 1 - r]
    ),
    "five-votes": exercise(
        [sb.Binomial(5, r), sb.Binomial(5, 1 - r)], [3], BetaI(3, 3, r), assume=r < half
    ),
    # Several observations
    "n-normals": exercise([Normal(0, s), Normal(A, s)], [A / 2], Phi(-sqrt(n) * A / (2 * s)), n),
    "n-normals-prior": exercise(
        [Normal(0, s), Normal(A, s)],
        [A / 2 + s**2 * odds / (n * A)],
        with_prior(sqrt(n) * A / s),
        n,
        priors=priors,
    ),
    "n-deviations": exercise(
        [Normal(0, s0), Normal(0, s1)],
        [2 * n * s0**2 * s1**2 * shell],
        gammas(n / 2, n * s1**2 * shell, n * s0**2 * shell),
        n,
        assume=s0 < s1,
    ),
    "n-energies": exercise(
        [Normal(0, s), Normal(0, sqrt(s**2 + c))],
        None,
        gammas(
            n / 2,
            n * (s**2 + c) * log(1 + c / s**2) / (2 * c),
            n * s**2 * log(1 + c / s**2) / (2 * c),
        ),
        n,
    ),
    "n-rates": exercise(
        [sb.Exponential(a), sb.Exponential(b)],
        [n * rate_cut],
        gammas(n, n * b * rate_cut, n * a * rate_cut),
        n,
        assume=a < b,
    ),
    "n-rayleighs": exercise(
        [sb.Rayleigh(s0), sb.Rayleigh(s1)],
        None,
        gammas(n, 2 * n * s1**2 * shell, 2 * n * s0**2 * shell),
        n,
        assume=s0 < s1,
    ),
    "n-counts": exercise(
        [sb.Poisson(a), sb.Poisson(b)],
        [n_count],
        (GammaP(n_count, n * a) + GammaQ(n_count, n * b)) / 2,
        n,
        assume=a < b,
    ),
    "n-uniforms": exercise(
        [sb.Uniform(0, a), sb.Uniform(0, b)], [a], (a / b) ** n / 2, n, assume=a < b
    ),
    "n-bits": exercise(
        [sb.Bernoulli(r), sb.Bernoulli(1 - r)],
        [n + 1],
        BetaI(n + 1, n + 1, r),
        2 * n + 1,
        assume=r < half,
    ),
    # Several dimensions
    "plane": exercise(
        [MVN([0, 0], s**2 * eye(2)), MVN([a, b], s**2 * eye(2))], None, Phi(-gap / (2 * s))
    ),
    "plane-prior": exercise(
        [MVN([0, 0], eye(2)), MVN([a, b], eye(2))], None, with_prior(gap), priors=priors
    ),
    "correlated": exercise(
        [MVN([0, 0], correlated), MVN([A, 0], correlated)], None, Phi(-A / (2 * sqrt(1 - rho**2)))
    ),
    "correlated-diagonal": exercise(
        [MVN([-A, -A], correlated), MVN([A, A], correlated)], None, Phi(-A * sqrt(2 / (1 + rho)))
    ),
    "unequal-axes": exercise(
        [MVN(mean, sympy.diag(s0**2, s1**2)) for mean in ([0, 0], [a, b])],
        None,
        Phi(-sqrt(a**2 / s0**2 + b**2 / s1**2) / 2),
    ),
    "diagonal": exercise(
        [MVN([j, j], s**2 * eye(2)) for j in (m0, m1)],
        None,
        Phi((m0 - m1) / (sqrt(2) * s)),
        assume=m0 < m1,
    ),
    "orthogonal": exercise(
        [MVN([A, 0], s**2 * eye(2)), MVN([0, A], s**2 * eye(2))], None, Phi(-A / (sqrt(2) * s))
    ),
    "two-phases": exercise(
        [MVN([A * sympy.cos(angle), A * sympy.sin(angle)], s**2 * eye(2)) for angle in (0, t)],
        None,
        Phi(-A * sqrt(2 - 2 * sympy.cos(t)) / (2 * s)),
        assume=t < pi,
    ),
    "circles": exercise(
        [MVN([0, 0], sd**2 * eye(2)) for sd in (s0, s1)], None, two_squares, assume=s0 < s1
    ),
    "spheres": exercise(
        [MVN([0, 0, 0], sd**2 * eye(3)) for sd in (s0, s1)],
        None,
        gammas(3 * half, 3 * s1**2 * shell, 3 * s0**2 * shell),
        assume=s0 < s1,
    ),
    "shells": exercise(
        [MVN(ZeroMatrix(d, 1), sd**2 * Identity(d)) for sd in (s0, s1)],
        None,
        gammas(d / 2, d * s1**2 * shell, d * s0**2 * shell),
        assume=s0 < s1,
    ),
}
