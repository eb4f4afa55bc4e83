"""Comparison by significant digits."""

import sympy


def assert_digits(value, expected, digits):
    """``value`` matches ``expected`` to so many digits: relative, or absolute when it is 0."""
    found = sympy.N(value, digits + 3)
    wanted = sympy.N(
        sympy.Rational(expected) if isinstance(expected, str) else expected, digits + 10
    )
    assert found.is_Number and found.is_finite, f"not a real number: {found}"
    assert abs(found - wanted) <= (abs(wanted) or 1) / sympy.Integer(10) ** digits, (
        f"{found}, not {wanted}"
    )


def assert_all_digits(values, expected, digits):
    assert len(values) == len(expected), f"{[sympy.N(value) for value in values]}, not {expected}"
    for value, wanted in zip(values, expected):
        assert_digits(value, wanted, digits)
