"""Read the counts, distances and priors that the error formulas take. Each may be a symbol."""

from sympy import Expr, S

from .._exact.quantities import BASE_BITS, to_expr
from .._inputs.named import vector_names
from .._inputs.numbers import exact
from .._inputs.options import read_whole_number
from .._inputs.probabilities import read_probabilities
from .._numerics import precision
from ..errors import InvalidInput, NoClosedForm

MAX_COUNT = 10**15
MAX_DISTANCE = 10**4


def read_count(value: object, name: str, most: int = MAX_COUNT) -> Expr:
    """Return a whole number from 1 up, or a formula that may be one."""
    count = exact(value, name)
    if count.is_number:
        return S(read_whole_number(count, name, 1, most))
    if count.is_nonpositive:
        raise InvalidInput(f"{name} must be a whole number from 1 up, not {value}")
    return count


def require_numbers(*values: Expr) -> None:
    """Refuse symbols where there is no formula."""
    if names := sorted({symbol.name for value in values for symbol in value.free_symbols}):
        raise NoClosedForm(f"this has no formula; give numbers for {', '.join(names)}")


def read_distance(value: object) -> Expr:
    """Return a Mahalanobis distance."""
    distance = exact(value, "the distance")
    if distance.is_negative or (distance.is_number and distance > MAX_DISTANCE):
        raise InvalidInput(
            f"the distance must be from 0 to {MAX_DISTANCE:,}, not {value}; "
            "give the gap between the means in standard deviations"
        )
    return distance


def read_prior(priors: object) -> Expr:
    """Return the first of two priors, which are equal by default."""
    if vector_names(priors) is not None:
        raise InvalidInput("give the priors as a list of two, in the order of the sample sizes")
    with precision(BASE_BITS):
        return to_expr(read_probabilities(priors, range(2), "priors")[0])
