"""A sum of terms that is a polynomial in exp(k*x) or x**k, such as normals of one deviation."""

from collections.abc import Sequence

from .._exact.quantities import ONE, exp, sign
from .bases import EXP_X, in_base
from .polynomials import by_degree, polynomial_rule, whole_multiples
from .substitution import Substituted, from_power
from .terms import Term, is_plain, size_ratio

MAX_TERMS = 8


def exponential_rule(terms: Sequence[Term]) -> Substituted | None:
    """Solve a sum whose terms differ only by factors B**(n*k), for one base B and whole n."""
    if len(terms) > MAX_TERMS or not all(map(is_plain, terms)):
        return None
    unit = Term(ONE, terms[0].kernel)
    base, rates, coefficients = None, [], []
    for term in terms[1:]:
        ratio = term.kernel.exponent.minus(unit.kernel.exponent)
        if base is None and not ratio.basis_functions:
            base = EXP_X
        if (form := in_base(ratio, base)) is None:
            return None
        base, powers, (constant, rate, square) = form
        if powers or sign(square) or not sign(rate):
            return None
        rates.append(rate)
        coefficients.append(size_ratio(term, unit) * exp(constant))
    if (found := whole_multiples(rates)) is None:
        return None
    rate, degrees = found
    polynomial, _ = by_degree([(0, terms[0].weight), *zip(degrees, coefficients)])
    inner = polynomial_rule(polynomial)
    return from_power(base, rate, inner) if inner else None
