import pickle

import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from symbolic_bayes import InvalidInput, Undecided
from symbolic_bayes._inputs.parsing import parse
from symbolic_bayes.regression import fit
from symbolic_bayes.regression.significance import f_tail
from tests.oracles.digits import assert_digits

RNG = np.random.default_rng(0)
X, Z = np.arange(1, 21) / 2, RNG.normal(size=20)
DATA = {"x": X, "z": Z, "y": (2 + 3 * X + RNG.normal(size=20)).round(2)}
LARGE = dict(zip("xzy", RNG.normal(size=(3, 30_000))))


def floats(mapping):
    return [float(value) for value in mapping.values()]


@given(
    st.lists(
        st.tuples(st.integers(-99, 99), st.integers(-999, 999)),
        min_size=4,
        max_size=9,
        unique_by=lambda r: r[0],
    )
)
def test_exact_against_sympy(rows):
    result = fit(
        "a + b*x + c/(x + 100)", {"x": [x for x, _ in rows], "y": [f"{y}E-2" for _, y in rows]}
    )
    A = sympy.Matrix([[1, x, sympy.Rational(1, x + 100)] for x, _ in rows])
    b = sympy.Matrix([y for _, y in rows]) / 100
    weights = A.solve_least_squares(b)
    assert list(result.parameters.values()) == list(weights)
    assert result.rss == (b - A * weights).dot(b - A * weights)
    assert result.covariance == result.rss / (len(rows) - 3) * (A.T * A).inv()


def test_a_polynomial_that_defeats_doubles():
    years = np.arange(1990.0, 2020) + 0.1
    y = np.sin(years / 5).round(3)
    result = fit(" + ".join(f"b{k}*x^{k}" for k in range(9)), {"x": years, "y": y})
    centred = fit(" + ".join(f"b{k}*(x - 2005)^{k}" for k in range(9)), {"x": years, "y": y})
    assert result.rss == centred.rss
    assert result.predict(years) == pytest.approx(
        np.polynomial.Polynomial.fit(years, y, 8)(years), abs=1e-10
    )
    assert result.interval(2021) == pytest.approx(centred.interval(2021), rel=1e-9)
    assert float(result.formula.subs("x", 2000)) == pytest.approx(result.predict(2000), abs=1e-6)


def test_irrational_terms_get_thirty_digits():
    result = fit("a*log(x) + b*sqrt(x - 0.1)", {"x": [0.1, 2, 3], "y": [1, 2, 4]})
    with mpmath.workdps(50):
        rows = [
            [mpmath.log(x), mpmath.sqrt(x - mpmath.mpf("0.1"))]
            for x in map(mpmath.mpf, ("0.1", 2, 3))
        ]
        expected = mpmath.lu_solve(mpmath.matrix(rows), [1, 2, 4])[0]
        assert_digits(result.parameters["a"], str(expected), 29)


@pytest.mark.parametrize(("data", "solver"), [(DATA, "auto"), (DATA, "genetic"), (LARGE, "auto")])
def test_statistics_against_scipy(data, solver):
    result, line = fit("a + b*x", data, solver=solver), stats.linregress(data["x"], data["y"])
    assert floats(result.parameters) == pytest.approx([line.intercept, line.slope], rel=1e-8)
    assert floats(result.standard_errors) == pytest.approx(
        [line.intercept_stderr, line.stderr], rel=1e-9
    )
    assert float(result.r_squared) == pytest.approx(line.rvalue**2, rel=1e-8)
    assert result.correlations["x"]["y"] == pytest.approx(line.rvalue)
    assert [result.f_test.p_value, result.p_values["b"]] == pytest.approx(
        [line.pvalue] * 2, rel=1e-6, abs=0
    )
    x, n = data["x"], len(data["x"])
    scale = stats.t.ppf(0.95, n - 2) * np.sqrt(result.residuals @ result.residuals / (n - 2))
    for kind, extra in (("mean", 0), ("prediction", 1)):
        half = scale * np.sqrt(extra + 1 / n + (7 - x.mean()) ** 2 / (n * x.var()))
        assert result.interval({"x": 7}, 0.9, kind) == pytest.approx(
            result.predict(7) + np.array([-half, half])
        )
    assert np.ptp(result.confidence_intervals()["b"]) == pytest.approx(
        2 * stats.t.ppf(0.975, n - 2) * line.stderr
    )


def test_r_squared_is_centred_only_if_the_model_holds_a_constant():
    split = fit("piecewise(x < 5, a, b) + c*x", DATA)
    assert split.r_squared == fit("a + b*Heaviside(x - 4.9) + c*x", DATA).r_squared
    assert split.f_test.dof == (2, 17)
    origin = fit("b*x", DATA)
    assert float(origin.r_squared) == pytest.approx(1 - float(origin.rss) / (DATA["y"] @ DATA["y"]))


def test_a_large_table_turns_exact_when_doubles_would_fail():
    ticks = np.arange(25_000)
    result = fit("a + b*x", {"x": 10**15 + ticks, "y": 3 * ticks})
    assert result.parameters == {"a": -3 * 10**15, "b": 3}


def test_models_as_people_write_them():
    frame = pd.DataFrame({"E": X, "body mass": DATA["y"], "note": None})
    expected = fit("a + b*x", DATA).parameters
    a, b = sympy.symbols("a b", positive=True)
    assert fit("`body mass` = a + b*E", frame).parameters == expected
    assert fit(a + b * sympy.Symbol("E"), frame, "body mass").parameters[a] == expected["a"]
    assert list(fit("E*x + pi*c", DATA).parameters) == ["E", "c"]
    assert fit("a + b*x", DATA, "log(y)").predict(3) == pytest.approx(
        np.polyval(np.polyfit(X, np.log(DATA["y"]), 1), 3)
    )


def test_display_and_pickling():
    result = pickle.loads(pickle.dumps(fit("a + b*`<i>`", {"<i>": [1, 2, 3], "y": [1, 2, 4]})))
    assert "R^2 = 0.964286, F(1, 1) = 27" in result.summary()
    assert "&lt;" in result._repr_html_()
    assert "<i>" not in result._repr_html_()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "x", "truth"),
    [
        ("a*sin(w*x + p) + c", (0, 20, 200), {"a": 2, "c": 1, "p": 0.5, "w": 7.3}),
        ("a*sin(2*pi*f*x + p)", (0, 10, 5000), {"a": 2, "f": 161.3, "p": 2.5}),
        ("K/(1 + exp(-r*(x - m)))", (1900, 2020, 25), {"K": 3e8, "m": 1960, "r": 0.05}),
        ("V*x/(K + x)", (1e-7, 1e-5, 12), {"K": 2e-6, "V": 3e-9}),
        ("a/(1 + (x/c)^h)", (0, 1, 15), {"a": 9, "c": 0.2, "h": 1.3}),
        ("a*exp(-(x - m)^2/(2*s^2)) + c", (6500, 6600, 300), {"a": 5, "c": 1, "m": 6563, "s": 0.8}),
        ("a*exp(-j*x) + b*exp(-k*x)", (0, 5, 100), {"a": 1, "b": 3, "j": 0.3, "k": 4}),
        ("a + b*x + c*max(x - k, 0)", (0, 10, 41), {"a": 1, "b": 1, "c": -3, "k": 4.1}),
        ("Phi((x - m)/s)", (100, 110, 30), {"m": 104, "s": 2}),
    ],
)
def test_no_start_reaches_what_curve_fit_does_from_the_truth(model, x, truth):
    curve, x = sympy.lambdify(["x", *truth], parse(model), ["scipy", "numpy"]), np.linspace(*x)
    y = curve(x, *truth.values())
    y = y + 0.02 * y.std() * np.random.default_rng(1).normal(size=len(x))
    expected, covariance = optimize.curve_fit(
        curve, x, y, list(truth.values()), ftol=1e-14, xtol=1e-14
    )
    result = fit(model, {"x": x, "y": y})
    assert floats(result.parameters) == pytest.approx(expected, rel=1e-5, abs=0)
    assert floats(result.standard_errors) == pytest.approx(
        np.sqrt(np.diag(covariance)), rel=1e-3, abs=0
    )
    assert float(result.formula.subs("x", x[3])) == pytest.approx(result.predict(x[3]))


def test_bounds_choose_among_equal_fits_but_do_not_bind():
    data = {"x": X, "y": np.exp(-0.3 * X) + 3 * np.exp(-2 * X)}
    swapped = fit("a*exp(-j*x) + b*exp(-k*x)", data, bounds={"j": (1, 5), "k": (0, 1)})
    assert floats(swapped.parameters) == pytest.approx([3, 1, 2, 0.3])
    assert fit("a*x^b", {"x": X, "y": X**3}, bounds={"b": (1, 2)}).parameters["b"] == pytest.approx(
        3
    )


@pytest.mark.parametrize("y", [X, 5 + 0 * X])
def test_a_fit_at_infinity_is_not_returned(y):
    with pytest.raises((Undecided, InvalidInput), match="did not converge|cannot determine"):
        fit("a*(1 - exp(-b*x))", {"x": X, "y": y})


@pytest.mark.slow
def test_a_genetic_fit_that_stalls_is_not_returned():
    with pytest.raises(Undecided, match="did not converge"):
        fit(" + ".join(f"b{k}*(x + 20)^{k}" for k in range(11)), DATA, solver="genetic")


@pytest.mark.parametrize(
    ("model", "data", "options", "message"),
    [
        ("a + b*x + c*z + d*w", DATA | {"w": X + Z}, {}, r"b\*x, c\*z and d\*w are collinear"),
        ("a + b*x + c*w", LARGE | {"w": 0.1 * LARGE["x"]}, {}, r"b\*x and c\*w are collinear"),
        ("a + b*w", DATA | {"w": 4}, {}, r"a and b\*w are collinear"),
        ("a + b*log(x) + c*log(2*x)", DATA, {}, "collinear"),
        ("a + b*sin(2*pi*x)", DATA, {}, "is 0 in every row"),
        ("a*b*x", DATA, {}, "cannot determine a, b"),
        ("a + b*x + c*x^2", {"x": [1, 2], "y": [1, 2]}, {}, "2 rows cannot determine"),
        ("a + b*x", {"x": [1, 2, 3], "y": [1, None, 2]}, {}, "row 1 of column 'y' is missing"),
        ("a + b*log(x - 1/2)", DATA, {}, r"row 0 \(x = 0.5\)"),
        ("sqrt(-a^2 - x)", DATA, {}, "not finite and real"),
        ("a + b*X", DATA, {}, "uses none of the columns"),
        ("a + b*x", DATA, {"response": "Y"}, "response Y"),
        ("a + b*y", DATA, {}, "also stands in the model"),
        ("y ~ x", DATA, {}, "names its parameters"),
        ("x + z", DATA, {}, "0 parameters"),
        ("a*x^b", DATA, {"bounds": {"b": (2, 1)}}, "reversed"),
        ("a*x^b", DATA, {"bounds": {"c": (1, 2)}}, "bounds must map"),
        ("a*x^b", DATA, {"solver": "exact"}, "not linear"),
    ],
)
def test_bad_input(model, data, options, message):
    with pytest.raises(InvalidInput, match=message):
        fit(model, data, **options)


def test_unnamed_columns_follow_the_fitted_table():
    data = {"weight": [1, 2, 4, 3], "age": [5, 1, 2, 7], "y": [52, 14, 28, 76]}
    assert fit("a*age + b*weight", data).predict([[1, 0], [0, 1]]).tolist() == [2, 10]


def test_an_interval_whose_variance_is_below_all_doubles():
    tiny = fit("a + b*x", DATA | {"y": DATA["y"] * 1e-200}).interval(3)
    assert np.array(tiny) * 1e200 == pytest.approx(fit("a + b*x", DATA).interval(3))


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_an_interval_does_not_depend_on_the_unit_of_a_column(unit):
    scaled = fit("a + b*x", DATA | {"x": X * unit}).interval(3 * unit)
    assert scaled == pytest.approx(fit("a + b*x", DATA).interval(3), rel=1e-12)


def test_long_decimals_and_their_powers_are_exact():
    result = fit("a + b*x*z^2/3 + c*(z - 1)^2", DATA | {"y": Z**3})
    rows = [
        [sympy.Rational(repr(value)) for value in row] for row in np.array([X, Z, Z**3]).T.tolist()
    ]
    A = sympy.Matrix([[1, x * z**2 / 3, (z - 1) ** 2] for x, z, _ in rows])
    assert list(result.parameters.values()) == list(A.solve_least_squares(sympy.Matrix(rows)[:, 2]))


def test_a_p_value_keeps_its_digits_with_very_many_rows():
    with mpmath.workdps(40):  # for two degrees of freedom above, the tail is a power
        expected = (1 + mpmath.mpf(18) / 10**8) ** (-(10**8) // 2)
    assert_digits(f_tail(sympy.Integer(9), 2, 10**8), mpmath.nstr(expected, 20), 12)


@pytest.mark.parametrize("degree", [3, 22])
def test_standard_errors_have_thirty_digits_however_collinear_the_terms(degree):
    data = {"x": np.arange(1990, 2020), "y": np.arange(30) ** 2 % 7}
    result = fit(" + ".join(f"b{k}*x^{k}" for k in range(degree + 1)), data)
    assert_digits(result.standard_errors["b0"], sympy.sqrt(result.covariance[0, 0].n(40)), 29)


def test_a_least_at_a_kink():
    x = np.arange(12.0)
    y = 2 * abs(x - 5) - (x == 5)
    slope, intercept = np.polyfit(abs(x - 5), y, 1)
    found = fit("a + b*abs(x - c)", {"x": x, "y": y}).parameters
    assert list(map(float, found.values())) == pytest.approx([intercept, slope, 5])


def test_collinear_columns_of_a_long_table_are_named():
    u, v = np.random.default_rng(0).normal(size=(2, 30_000))
    with pytest.raises(InvalidInput, match=r"b\*u, c\*v and d\*w are collinear"):
        fit("a + b*u + c*v + d*w", {"u": u, "v": v, "w": u + v, "y": u * v})


def test_a_squared_energy_is_a_parameter():
    found = fit("E*x + E^2", {"x": [1, 2, 3], "y": [12, 15, 18]})
    assert float(found.parameters["E"]) == pytest.approx(3)


def test_a_variable_power_of_capital_e_is_an_exponential():
    found = fit("a*E^(2*x)", {"x": [0, 1], "y": [3, 3 * np.exp(2)]})
    assert float(found.parameters["a"]) == pytest.approx(3)


def test_a_constant_response_has_no_r_squared_in_doubles():
    data = {"x": np.arange(40_000.0), "y": np.full(40_000, 0.1)}
    assert fit("a + b*x", data).r_squared is sympy.nan


def test_an_eccentricity_is_a_parameter_in_its_square_too():
    angles = np.arange(6.0)
    data = {"x": angles, "y": 2 * 0.75 / (1 + 0.5 * np.cos(angles))}
    found = fit("a*(1 - e^2)/(1 + e*cos(x))", data)
    assert float(found.parameters["a"]) == pytest.approx(2)


@pytest.mark.parametrize("model", ["e*x + e^-2", "e*x + e^(-2)", "E*x + E^-2", "E*x + E**(-2)"])
def test_a_parameter_e_may_have_a_negative_power(model):
    (estimate,) = fit(model, {"x": [1, 2, 3], "y": [2.25, 4.25, 6.25]}).parameters.values()
    assert float(estimate) == pytest.approx(2)


@pytest.mark.parametrize(
    ("model", "rows", "solver"),
    [("a + b*x", 40_000, "auto"), ("a + b*x", 9, "genetic"), ("a + b*x^c", 9, "auto")],
)
def test_rounding_does_not_pass_for_noise_in_a_perfect_fit(model, rows, solver):
    x = np.arange(1.0, rows + 1)
    assert fit(model, {"x": x, "y": 3 * x}, solver=solver).p_values["a"] is sympy.nan
