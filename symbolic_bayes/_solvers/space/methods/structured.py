"""The base of the methods that rest on a pattern in the classes."""

from collections.abc import Callable

from .method import Method


class Structured(Method):
    """``attempt`` finds the pattern and hands it to the constructor, also after pickling."""

    def __reduce__(self) -> tuple[Callable[..., Method | None], tuple[object, ...]]:
        return self.attempt, (self.classes, self.rule)
