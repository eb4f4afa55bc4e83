"""The last step of a derivation: the answer again, by a way that shares nothing with the first."""

from sympy import Float

from .._documents import Block, Formula
from .._solvers.line.partition import Partition
from ..errors import Undecided
from ..problem import Problem
from .lesson import Step
from .notation import ERROR

CHECKED_DIGITS = 15
MAX_CHECKED = 100  # components and boundaries, beyond which quadrature keeps the reader waiting
TOLERANCE = 5e-4  # the standard error of a simulation
DEVIATIONS = 5  # standard errors, which a sound simulation passes less than once in a million
SHOWN = 1e-9  # relative; the ten digits of an error that are shown
FINEST = 1e-7  # a standard error below this share of the error is that of computed digits


def agree(first: Float, second: Float) -> bool:
    """Whether two numbers are the same to the digits that are checked."""
    return bool(abs(first - second) <= abs(first) * 10.0 ** (2 - CHECKED_DIGITS))


def check_step(problem: Problem, partition: Partition) -> Step:
    """Return the step that finds the error again without any distribution function."""
    how = "adding up the probabilities" if partition.discrete else "numerical integration"
    blocks: list[Block] = [f"A check by {how} is slow here; error_by_quadrature() runs it."]
    size = sum(map(len, partition.weighted)) + len(partition.edges)
    if size <= MAX_CHECKED and not partition.envelope.is_scanned:
        try:
            value = problem.error_by_quadrature(CHECKED_DIGITS)
            verdict = "agree" if agree(problem.error_value(CHECKED_DIGITS), value) else "DISAGREE"
            words = f"Find the error again by {how}, with no distribution function."
            blocks = [words, Formula(ERROR, "≈", value), f"The two {verdict}."]
        except Undecided as error:
            blocks = [f"The check by {how} could not be made: {error}."]
    return Step("A check", blocks, "Check your answer numerically.")


def estimated(value: float, standard_error: float) -> Formula:
    """Return a simulated error with its standard error."""
    return Formula(
        ERROR, "≈", Float(value, 5), where=["with standard error ", Float(standard_error, 2)]
    )


def is_simulated(value: float, standard_error: float) -> bool:
    """Whether an estimate came from a simulation, and not from digits that stood in for one."""
    return standard_error > FINEST * value


def simulated_check(words: Block, exact: float, value: float, standard_error: float) -> Step:
    """Return the step that compares the error with a simulation."""
    if abs(value - exact) <= DEVIATIONS * standard_error + SHOWN * exact:
        verdict = "The two agree."
    elif exact < TOLERANCE:
        verdict = "So small an error is beyond the simulation."
    else:
        verdict = "The two DISAGREE."
    return Step(
        "A check",
        [words, estimated(value, standard_error), verdict],
        "Check your answer by simulation.",
    )
