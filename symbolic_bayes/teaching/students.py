"""How the error of two Student classes is found."""

from collections.abc import Iterator

import sympy

from .._documents import Block, Formula, listed, say
from .._exact.quantities import to_expr
from .._solvers.space.methods.pairs.student import StudentPair
from .methods import Subscripts, method_blocks
from .notation import Notation


@method_blocks.register
def _students(method: StudentPair, subscripts: Subscripts, names: Notation) -> Iterator[Block]:
    first, second = subscripts
    dof, size = method.classes[0].dof, method.classes[0].dimension
    near, far = (names.letter("Q", subscript) for subscript in subscripts)
    ratio, constant, scale = names.letter("L"), names.letter("C"), names.letter("W")
    words = (
        "Let %s and %s be the squared Mahalanobis distances from the two locations, and %s the "
        f"root of the determinant of class {first}'s shape over that of class {second}'s. "
        "The likelihood ratio is then"
    )
    yield say(words, near, far, constant)
    quotient = sympy.Pow((dof + near) / (dof + far), (dof + size) / 2, evaluate=False)
    yield Formula(ratio, "=", sympy.Mul(constant, quotient, evaluate=False))
    if cuts := [to_expr(band.high) for band in method.bands if band.high is not None]:
        yield say("The decision changes where %s passes %s: on a quadric.", ratio, listed(cuts))
    words = (
        "A Student point is a normal point divided by the root of %s/%s, where %s is chi-square "
        "with %s degrees of freedom. Multiply the equation of the quadric by %s. The result "
        "has a moment generating function in closed form, and one contour integral of that "
        "gives the probability of each side."
    )
    yield say(words, scale, dof, scale, dof, scale)
