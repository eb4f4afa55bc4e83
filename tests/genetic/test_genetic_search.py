import math

import numpy as np
import pandas as pd
import pytest
import sympy
from sympy import cos, exp, pi, sqrt

from symbolic_bayes import InvalidInput, Undecided, genetic
from symbolic_bayes.genetic import evolution, search
from symbolic_bayes.genetic.encoding import Encoding

u, v = sympy.symbols("u v")
HILLS = sum((t - 1) ** 2 + 10 * (1 - cos(2 * pi * (t - 1))) for t in (u, v))
BOX = {u: (-5, 5), v: (-5, 5)}


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [{}, {"decimals": 4}, {"method": "classic"}, {"method": "classic", "cuts": 3, "restarts": 1}],
)
def test_the_top_of_many_hills(options):
    top = genetic.maximize(3 - HILLS, BOX, **options)
    assert top.point == pytest.approx([1, 1], abs=1e-6)
    assert top.value == top.history[-1] == pytest.approx(3)
    assert (np.diff(top.history) >= 0).all()


@pytest.mark.slow
def test_a_seed_repeats_and_leaves_global_state_alone():
    state = np.random.get_state()[1].copy()
    first, again, other = (genetic.minimize(HILLS, BOX, seed=seed).history for seed in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()
    assert (np.random.get_state()[1] == state).all()


@pytest.mark.slow
def test_evolution_solves_a_rotated_function():
    rng, symbols = np.random.default_rng(0), sympy.symbols("t:8")
    centre = rng.uniform(-15, 15, 8)
    z = np.linalg.qr(rng.normal(size=(8, 8)))[0] @ (symbols - centre)
    ackley = -20 * exp(-sqrt(z @ z / 8) / 5) - exp(sum(cos(2 * pi * t) for t in z) / 8)
    assert genetic.minimize(ackley, dict.fromkeys(symbols, (-33, 33))).point == pytest.approx(
        centre, abs=1e-6
    )


@pytest.mark.slow
@pytest.mark.parametrize("method", ["hybrid", "classic"])
@pytest.mark.parametrize(
    ("f", "bounds", "point"),
    [
        (lambda p: (p[0] - 3e4) ** 2 + (p[1] + 2e-3) ** 2, [(-np.inf, np.inf)] * 2, [3e4, -2e-3]),
        (lambda p: math.log(p[0]) ** 2, [(-5, 5)], [1]),
        ("x*log(x)", (0, None), [1 / math.e]),
        ("abs(x - 1) + abs(y + x)", {"y": (-5, 5), "x": (-2, "3")}, [-1, 1]),
        ("piecewise(x < 1, (x + 2)^2 + 1, (x - 3)^2)", {"x": sympy.Interval(-9, 9)}, [3]),
        ((u - v) ** 2 + u, {u: (0, 1), v: (-2, -2)}, [0, -2]),
        (sympy.Symbol("import os") ** 2, [(1, 2)], [1]),
    ],
)
def test_ranges_and_forms(f, bounds, point, method):
    assert genetic.minimize(f, bounds, method).point == pytest.approx(point, rel=1e-6, abs=1e-7)


def test_an_error_of_the_objective_passes_through():
    def objective(point):
        raise ValueError("expected a vector of 3")

    with pytest.raises(ValueError, match="^expected a vector of 3"):
        genetic.minimize(objective, [(0, 1)])


def test_a_vectorized_callable():
    found = genetic.minimize(lambda p: (p[0] - 1) ** 2 + abs(p[1]), [(-5, 5)] * 2, vectorized=True)
    assert found.point == pytest.approx([1, 0], abs=1e-7)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("f", "bounds", "options", "message"),
    [
        (u, {u: (1, 0)}, {}, "u are reversed"),
        (u, {u: (0, np.nan)}, {}, "NaN"),
        (u, {u: (0, v)}, {}, "must be numbers"),
        (u + v, {u: (0, 1)}, {}, "no range for v"),
        (u, {}, {}, "one pair of bounds"),
        (sqrt(u), {u: (-2, -1)}, {}, "not finite and real at any"),
        (sqrt(u), {u: (-2, -1)}, {"method": "classic"}, "not finite and real at any"),
        (sympy.Function("f")(u), {u: (0, 1)}, {}, "cannot be evaluated"),
        (lambda p: p, [(0, 1)] * 2, {}, "one number"),
        (lambda a, b: a, [(0, 1)] * 2, {}, "one vector"),
        (u, {u: (0, 1)}, {"method": "best"}, "method"),
        (u, {u: (0, 1)}, {"population": 1}, "population"),
        (u, {u: (0, 1)}, {"seed": -1}, "seed"),
    ],
)
def test_bad_input(f, bounds, options, message):
    with pytest.raises(InvalidInput, match=message):
        genetic.minimize(f, bounds, **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("f", "ends"),
    [
        ("x", None),
        ("-exp(x)", None),
        ("1/x", (1, None)),
        ("exp(-x)", (0, None)),
        ("log(x)", (0, 1)),
        ("tan(x)", (0, 3)),
    ],
)
def test_a_minimum_that_is_never_reached_is_not_returned(f, ends):
    with pytest.raises(Undecided, match="no minimum"):
        genetic.minimize(f, {"x": ends})


@pytest.mark.slow
def test_only_a_long_run_shows_progress(capsys, monkeypatch):
    genetic.minimize(u**2, {u: (0, 1)})
    assert capsys.readouterr().err == ""
    monkeypatch.setattr("symbolic_bayes._numerics.progress.DELAY", 0)
    genetic.minimize(u**2, {u: (0, 1)})
    assert "generation" in capsys.readouterr().err


def test_the_roulette_is_proportional_and_survives_ties():
    rng = np.random.default_rng(0)
    chosen = evolution.roulette(np.tile([0, 1, 2, np.inf], 5000), rng)
    assert np.bincount(chosen % 4, minlength=4) / 20000 == pytest.approx(
        [2 / 3, 1 / 3, 0, 0], abs=0.01
    )
    for value in (1.0, np.inf):
        assert len(set(evolution.roulette(np.full(100, value), rng))) > 50


@pytest.mark.parametrize("cuts", [1, 3])
def test_crossover_cuts_and_mutation_rate(cuts):
    rng, code = np.random.default_rng(0), Encoding(np.zeros(2), np.array([1.0, 100.0]), decimals=2)
    assert code.bits.tolist() == [7, 14]
    genes = np.repeat([[0, 0], [127, 16383]], 2000, axis=0)
    evolution.crossover(genes, code, cuts, rng)
    assert (genes[:2000] + genes[2000:] == [127, 16383]).all()
    changes = [(text := f"{a:07b}{b:014b}").count("01") + text.count("10") for a, b in genes[:2000]]
    assert max(changes) == cuts and np.mean(np.array(changes) > 0) == pytest.approx(0.8, abs=0.03)
    genes[:] = 0
    evolution.mutate(genes, code, rng)
    assert np.bitwise_count(genes).mean(axis=0) == pytest.approx([1 / 3, 2 / 3], abs=0.04)


@pytest.mark.slow
def test_ripples_across_the_axes():
    rng, values = np.random.default_rng(0), []
    for seed in range(5):
        turn, centre = np.linalg.qr(rng.normal(size=(10, 10)))[0], rng.uniform(-2, 2, (10, 1))

        def rastrigin(points, turn=turn, centre=centre):
            z = turn @ (points - centre)
            return np.sum(z * z + 10 - 10 * np.cos(2 * np.pi * z), axis=0)

        found = search.minimize(
            rastrigin, [(-5.12, 5.12)] * 10, seed=seed, vectorized=True, progress=False
        )
        values.append(found.value)
    # The next valleys lie at 0.995 for each ripple missed, and a random one at about 50.
    assert np.median(values) == pytest.approx(0, abs=1e-9)
    assert max(values) < 3


def test_bounds_in_a_series_are_matched_by_name():
    bounds = pd.Series({"x2": (10, 11), "x1": (0, 1)})
    found = genetic.minimize("x1 - x2", bounds)
    assert dict(zip(map(str, found.variables), found.point)) == {"x1": 0, "x2": 11}


def test_an_unknown_option_names_the_function():
    with pytest.raises(TypeError, match="^maximize"):
        genetic.maximize(u, {u: (0, 1)}, popsize=3)
