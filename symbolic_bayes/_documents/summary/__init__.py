"""What a problem says about itself: its classes, its regions, its boundaries and its error."""

from ..._exact.quantities import to_expr
from ...errors import NoClosedForm, Undecided
from ..classes import described
from ..model import Block, Cell, Label, Table, abridged, listed
from ..plugins import load
from ..rounding import short
from .answers import MAX_ROWS, Summarised, answer_of, has_short_formula

__all__ = ["has_short_formula", "summary"]

MAX_DESCRIPTION = 90  # characters
# Each module here that registers answers, and the solver whose solutions they show.
ANSWERS = {
    "line": "_solvers.line.solution",
    "cases": "_solvers.line.parametric",
    "space": "_solvers.space.solution",
    "vectors": "_solvers.vector_solution",
}


def summary(problem: Summarised) -> list[Block]:
    """Return the blocks that a problem prints as. What cannot be solved is said, not raised."""
    spec = problem.spec

    def row(k: int) -> list[Cell]:
        prior = short(to_expr(spec.priors[k]))
        return [Label(spec.labels[k]), prior, described(spec.classes[k], MAX_DESCRIPTION)]

    rows = abridged(len(spec.labels), row, MAX_ROWS)
    blocks: list[Block] = [Table(["class", "prior", "density"], rows)]
    if spec.assumptions:
        blocks.append(["assuming ", *listed([given.relation for given in spec.assumptions])])
    try:
        solution = problem.solution
        load(__name__, ANSWERS)
        blocks += answer_of(solution, problem)
    except (NoClosedForm, Undecided) as error:
        blocks.append(Label(f"Not solved: {error}"))
    return blocks
