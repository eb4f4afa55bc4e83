"""A sum of terms that is a polynomial in exp(k*x), such as a mixture of normals with one deviation."""

from collections.abc import Sequence

from ..symbolic.quantities import ONE, ZERO, exp, sign
from .bases import EXP_X
from .polynomials import polynomial_rule, whole_multiples
from .substitution import Substituted, from_power
from .terms import Term, is_plain, size_ratio

MAX_TERMS = 8


def exponential_rule(terms: Sequence[Term]) -> Substituted | None:
    """Solve a sum whose terms differ only by factors exp(n*k*x), for whole n."""
    if len(terms) > MAX_TERMS or not all(map(is_plain, terms)):
        return None
    unit = Term(ONE, terms[0].kernel)
    rates, coefficients = [], []
    for term in terms[1:]:
        (constant, *rest), features = term.kernel.exponent.minus(unit.kernel.exponent)
        if features or not rest or any(map(sign, rest[1:])) or not sign(rest[0]):
            return None
        rates.append(rest[0])
        coefficients.append(size_ratio(term, unit) * exp(constant))
    if (found := whole_multiples(rates)) is None:
        return None
    rate, degrees = found
    powers = dict(zip(degrees, coefficients)) | {0: terms[0].weight}
    inner = polynomial_rule([powers.get(degree, ZERO) for degree in range(min(powers), max(powers) + 1)])
    return inner and from_power(EXP_X, rate, inner)
