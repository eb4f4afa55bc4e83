"""Kinds and canonical forms."""

import numpy as np
import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st
from sympy import Eq, Matrix, Rational

import symbolic_bayes as sb

x, y, z, t, u, v, w = sympy.symbols("x y z t u v w")
CONICS = {
    x**2 + 2 * y**2 - 1: "ellipse",
    x**2 - y**2 - 1: "hyperbola",
    x**2 - y: "parabola",
    x**2 - 1: "parallel lines",
    x * y: "intersecting lines",
    x + y - 1: "line",
    x**2: "line",
    x**2 + y**2: "point",
    x**2 + y**2 + 1: "empty",
    x**2 + 1: "empty",
    sympy.S.One: "empty",
    sympy.S.Zero: "everything",
}
SURFACES = {
    x**2 + y**2 + z**2 - 1: "ellipsoid",
    x**2 + y**2 - z**2 - 1: "hyperboloid of one sheet",
    x**2 + y**2 - z**2 + 1: "hyperboloid of two sheets",
    x**2 + y**2 - z**2: "cone",
    x**2 + y**2 - z: "elliptic paraboloid",
    x * y - z: "hyperbolic paraboloid",
    x**2 + y**2 - 1: "elliptic cylinder",
    x * y - 1: "hyperbolic cylinder",
    x**2 - y: "parabolic cylinder",
    x * y: "intersecting planes",
    x**2 - 1: "parallel planes",
    x**2: "plane",
    z: "plane",
    x**2 + y**2: "line",
    x**2 + y**2 + z**2: "point",
    x**2 + y**2 + z**2 + 1: "empty",
}


@pytest.mark.slow
@pytest.mark.parametrize(("table", "variables"), [(CONICS, (x, y)), (SURFACES, (x, y, z))])
@given(st.lists(st.integers(-3, 3), min_size=12, max_size=12), st.sampled_from([1, -2]))
def test_affine_maps_keep_every_kind(table, variables, entries, factor):
    size = len(variables)
    matrix = Matrix(size, size, entries[: size * size])
    assume(matrix.det() != 0)
    moved = dict(zip(variables, matrix * Matrix(variables) + Matrix(entries[-size:])))
    for expr, kind in table.items():
        assert sb.quadric(factor * expr.xreplace(moved), variables).kind == kind


@pytest.mark.parametrize("form", [u**2 / 9 + v**2 / 4 - 1, u**2 - v**2 / 4 - 1, u**2 / 3 - v])
def test_a_rigid_motion_keeps_the_canonical_form(form):
    turned = form.subs({u: (3 * x + 4 * y) / 5 + 2, v: (3 * y - 4 * x) / 5 - 1})
    found = sb.quadric(-7 * turned, [x, y]).canonical_form
    assert found.lhs - found.rhs == form


def test_eigenvalues_without_radicals():
    surface = sb.quadric(x**2 + 2 * y**2 + 5 * z**2 + x * y + y * z + x * z - 1)
    assert np.allclose(
        np.array(surface.eigenvalues, float), np.linalg.eigvalsh(np.array(surface.matrix, float))
    )


def test_the_decision_is_exact():
    tiny = Rational(1, 10**50)
    kinds = [sb.quadric((x + y) ** 2 + k * y**2 - x).kind for k in (tiny, 0, -tiny)]
    assert kinds == ["ellipse", "parabola", "hyperbola"]
    assert sb.quadric(Eq(x**2 + y**2 + sympy.log(6), sympy.log(2) + sympy.log(3))).kind == "point"


def test_signature_in_four_dimensions():
    surface = sb.quadric(x * y + z**2 - 1, [x, y, z, t])
    assert (surface.kind, surface.signature) == ("hyperbolic cylinder", (2, 1, 1))
    assert sb.quadric(x * y + z * t - 1).kind == "hyperboloid"
    assert sb.quadric(x * y + z**2 + t**2 - 1).kind == "hyperboloid of one sheet"
    assert sb.quadric(x * y + z**2 + t**2 + 1).kind == "hyperboloid of two sheets"


def test_symbols():
    a = sympy.Symbol("a", positive=True)
    assert sb.quadric(x**2 / a + y**2 - 1, "x y").kind == "ellipse"
    with pytest.raises(sb.NoClosedForm, match="sign of t"):
        sb.quadric(t * x**2 + y**2 - 1, "x y")


@pytest.mark.parametrize(
    ("equation", "variables"), [("x^3 = y", None), ("exp(x)", None), (x, [x, x])]
)
def test_what_is_no_quadric(equation, variables):
    with pytest.raises(sb.InvalidInput):
        sb.quadric(equation, variables)


def test_an_infinite_coefficient_is_refused():
    with pytest.raises(sb.InvalidInput, match="infinite"):
        sb.quadric("x^2 + oo*y^2 = 1")


def test_eigenvalues_by_cardano_are_shown_as_real_numbers():
    shown = str(sb.quadric("sqrt(2)*x^2 + x*y + y*z + pi*z^2 = 1"))
    assert shown == "hyperboloid of one sheet: 1.55975*u**2 + 3.22265*v**2 - 0.226589*w**2 = 1"
