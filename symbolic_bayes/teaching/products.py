"""How the error of two classes with independent coordinates was found."""

from collections.abc import Iterator
from contextlib import suppress

import sympy
from sympy import Float, I, oo, pi

from .._documents import Block, Cell, Formula, Table, abridged, say
from .._documents.classes import described
from .._documents.rounding import at_most
from .._solvers.space.methods.independent_coordinates import IndependentCoordinates
from .._solvers.space.observations import ManyObservations
from ..errors import Undecided
from ..problem import Problem
from .methods import DIGITS, STANDING, Subscripts, method_blocks
from .notation import ERROR, Notation


@method_blocks.register
def _product(
    method: IndependentCoordinates, subscripts: Subscripts, names: Notation
) -> Iterator[Block]:
    s, t, c = map(names.letter, "stc")
    transform, pairs = sympy.Function("H")(s), list(method.ratio.counts.items())
    yield say(
        "The log likelihood ratio is a sum over the coordinates, which are independent. So the "
        "Hellinger transform %s, the integral of the first density to the power %s times the "
        "second to the power %s, is a product, with one integral on the line for each coordinate.",
        transform,
        1 - s,
        s,
    )

    def row(k: int) -> list[Cell]:
        (null, other), count = pairs[k]
        affinity = 0 if method.ratio.are_apart else method.ratio.affinity(k)
        return [described(null), described(other), str(count), Float(affinity, 6)]

    header = [
        *(f"class {subscript}" for subscript in subscripts),
        "coordinates",
        "transform of one at 1/2",
    ]
    yield Table(header, abridged(len(pairs), row))
    if names.has_costs:
        yield "Fourier inversion of it gives the probability that the ratio exceeds any threshold."
    else:
        first, second = (names.letter("q", subscript) for subscript in subscripts)
        integrand = first ** (1 - s) * second**s * transform / (2 * pi * s * (1 - s))
        words = "Fourier inversion along the line %s, for any %s between 0 and 1, gives the error."
        yield say(words, sympy.Eq(s, c + I * t, evaluate=False), c)
        yield Formula(ERROR, "=", sympy.Integral(integrand, (t, -oo, oo)))
    yield STANDING[method.status]


def inverted_blocks(problem: Problem, names: Notation) -> Iterator[Block]:
    """Yield the method and the error for very many observations, if the transform gives them."""
    if (solution := ManyObservations.attempt(problem.spec)) is not None:
        yield from method_blocks(solution.method, [names.subscript(0), names.subscript(1)], names)
        with suppress(Undecided):
            yield Formula(ERROR, "≈", at_most(problem.error_value(), DIGITS))
