"""The precision of the references that mpmath gives."""

import mpmath
import pytest
import sympy


@pytest.fixture
def thirty_digits():
    with mpmath.workdps(35):
        yield


def as_float(value):
    return sympy.Float(value, 35)
