"""One entry in the table of functions is all that a new function needs to be exported."""

import ctypes
import shutil
import subprocess
from math import exp, fabs

import numpy as np
import pytest
import sympy
from scipy import special

import symbolic_bayes as sb
from symbolic_bayes._exact.functions import FUNCTIONS
from symbolic_bayes._exact.functions.entries import add, everywhere


class Bump(sympy.Function):
    """The logistic density."""


def odds_against(z: float) -> float:
    return exp(-fabs(z))


def bump(z: float) -> float:
    odds = odds_against(z)
    return odds / ((1 + odds) * (1 + odds))


@pytest.fixture(scope="module")
def problem():
    add(
        Bump,
        **everywhere(lambda z: 1 / (2 + z.exp() + (-z).exp())),
        monotone=True,
        array=lambda special, z: special.expit(z) * special.expit(-z),
        code=bump,
        maple="Bump",
        maple_definition="Bump := (z) -> sech(z/2)^2/4:",
        mathematica="PDF[LogisticDistribution[], {0}]",
    )
    x, y = sympy.symbols("x y", real=True)
    yield sb.Problem([Bump(x) * Bump(y), Bump(x - 2) * Bump(2 * y) * 2], variables=[x, y])
    del FUNCTIONS[Bump]


POINTS = np.random.default_rng(0).normal(1, 2, (40, 2))


def decisions():
    def density(z):
        return special.expit(z) * special.expit(-z)

    x, y = POINTS.T
    return (2 * density(x - 2) * density(2 * y) > density(x) * density(y)).astype(int).tolist()


@pytest.mark.slow
def test_python(problem):
    code = {}
    exec(sb.export(problem, "python"), code)
    assert list(map(code["classify"], POINTS)) == decisions()


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_c(problem, tmp_path):
    (tmp_path / "rule.c").write_text(sb.export(problem, "c"))
    command = ["cc", "-Wall", "-Werror", "-shared", "-fPIC", "rule.c", "-o", "rule.so", "-lm"]
    subprocess.run(command, cwd=tmp_path, check=True)
    classify = ctypes.CDLL(str(tmp_path / "rule.so")).classify
    assert [classify((ctypes.c_double * 2)(*point)) for point in POINTS] == decisions()


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("octave", "function out = odds_against(z)"),
        ("r", "bump <- function(z) {"),
        ("maple", "Bump := (z) -> sech(z/2)^2/4:"),
        ("mathematica", "PDF[LogisticDistribution[], x - 2]"),
    ],
)
def test_the_other_languages(problem, language, line):
    assert line in sb.export(problem, language)
