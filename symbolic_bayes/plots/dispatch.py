"""The function with which each kind of result registers its picture."""

from functools import singledispatch

from ..errors import InvalidInput


@singledispatch
def draw(result: object, ax: object) -> None:
    """Draw a result on Matplotlib axes. Keyword-only parameters of a picture are its options."""
    raise InvalidInput(
        "plot takes a Problem, the result of g_max, or a result of detection, genetic, regression "
        f"or learning, but got {type(result).__name__}"
    )
