"""Bounds on rounding errors as Python source, with their numbers already multiplied out."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass
class ErrorTerms:
    """A number plus multiples of named quantities, none of them negative.

    >>> print(2 * ErrorTerms.of("a") + 2 * ErrorTerms.of("b") + 3)
    2.0 * (a + b) + 3.0
    """

    number: float = 0.0
    weights: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str) -> "ErrorTerms":
        """Return one named quantity."""
        return cls(0.0, {name: 1.0})

    def factored(self) -> tuple[float, "ErrorTerms"]:
        """Return the weight of the first name, and the rest, which takes one product fewer."""
        factor = next(iter(self.weights.values()))
        weights = {name: weight / factor for name, weight in self.weights.items()}
        return factor, ErrorTerms(self.number / factor, weights)

    def __bool__(self) -> bool:
        return bool(self.number or self.weights)

    def __add__(self, other: "ErrorTerms | float") -> "ErrorTerms":
        if not isinstance(other, ErrorTerms):
            return ErrorTerms(self.number + other, self.weights)
        weights = dict(self.weights)
        for name, weight in other.weights.items():
            weights[name] = weights.get(name, 0.0) + weight
        return ErrorTerms(self.number + other.number, weights)

    def __rmul__(self, factor: float) -> "ErrorTerms":
        weights = {name: factor * weight for name, weight in self.weights.items() if factor}
        return ErrorTerms(factor * self.number, weights)

    def __str__(self) -> str:
        names = defaultdict(list)
        for name, weight in self.weights.items():
            names[weight].append(name)
        terms = [
            " + ".join(group) if weight == 1 else f"{weight!r} * ({' + '.join(group)})"
            for weight, group in names.items()
        ]
        if self.number or not terms:
            terms.append(repr(self.number))
        return " + ".join(terms)


def total(parts: Iterable[ErrorTerms]) -> ErrorTerms:
    """Return a sum."""
    return sum(parts, ErrorTerms())
