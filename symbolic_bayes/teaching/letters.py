"""The letters of a derivation, chosen so that none is one of the user's own."""

import re
from collections.abc import Iterable, Mapping

from sympy import Symbol

from .._documents import Cell, say

# Each letter that a derivation may introduce, and what stands in for it when the user has taken it.
STAND_INS = {
    "f": ("p", "phi"),  # a density
    "g": ("psi", "G"),  # a weighted density
    "h": ("ell", "H"),  # the log ratio
    "q": ("p", "omega"),  # a prior
    "i": ("m", "nu"),  # the index of a class
    "j": ("l", "nu"),  # any other index
    "r": ("rho", "K"),  # the expected cost of a decision
    "R": ("S", "K"),  # the risk
    "L": ("Lambda", "H"),  # a likelihood ratio
    "D": ("delta", "K"),  # the discriminant of a quadratic
    "d": ("delta", "ell"),  # the discriminant function of a class
    "u": ("s", "xi"),  # a new unknown, or a principal axis
    "v": ("eta", "V"),
    "w": ("omega", "chi"),
    "z": ("zeta", "Z"),  # the argument of Lambert's function, or a standard normal variable
    "t": ("tau", "s"),  # a statistic, or a point that is no boundary
    "k": ("eta", "kappa"),  # a threshold
    "gamma": ("rho", "kappa"),  # the probability of an alarm on a tie
    "mu": ("m", "nu"),
    "Sigma": ("Omega", "V"),
    "Delta": ("delta", "Theta"),  # a Mahalanobis distance
    "M": ("N", "K"),  # the matrix of a quadric
    "T": ("U", "V"),  # a triple point
    "X": ("Y", "Z"),  # the observation as a vector
}
COEFFICIENTS = ("a", "b", "c"), ("A", "B", "C"), ("alpha", "beta", "theta")
_SPARE = "xi", "chi", "kappa", "lambda", "upsilon", "Xi", "Psi", "Upsilon", "J", "O"
_SLOT = r"%s|\$\w+"


def stem_of(name: str) -> str:
    """Return a name without its subscript: mu for mu_1 and for mu1."""
    return re.split(r"_|\d", name)[0]


class Alphabet:
    """Gives each meaning its usual letter, or a stand-in that has no other meaning.

    A lesson with a notation of its own passes all its letters as ``stand_ins``.
    """

    def __init__(
        self, taken: Iterable[str], stand_ins: Mapping[str, tuple[str, ...]] = STAND_INS
    ) -> None:
        self.taken = set(map(stem_of, taken))
        self._used = self.taken | stand_ins.keys()
        free = [letters for letters in COEFFICIENTS if self.taken.isdisjoint(letters)]
        self.coefficients = free[0] if free else tuple(map(self._spare, COEFFICIENTS[0]))
        self._chosen = {
            usual: self._spare(usual, *others)
            for usual, others in stand_ins.items()
            if usual in self.taken
        }

    def _spare(self, usual: str, *preferred: str) -> str:
        free = (letter for letter in (*preferred, *_SPARE) if letter not in self._used)
        letter = next(free, f"{usual}tilde")  # SymPy sets the ending as an accent
        self._used.add(letter)
        return letter

    def unused(self) -> list[str]:
        """Return letters that have no meaning yet."""
        used = self._used | set(self.coefficients)
        return [letter for letter in _SPARE if letter not in used]

    def name(self, usual: str, subscript: object = None) -> str:
        """Return the name for what is usually called by one of the letters."""
        letter = self._chosen.get(usual, usual)
        return letter if subscript is None else f"{letter}_{subscript}"

    def symbol(self, usual: str, subscript: object = None) -> Symbol:
        """Return the same as a symbol."""
        return Symbol(self.name(usual, subscript))

    def symbols(self, names: str) -> list[Symbol]:
        """Return the symbols for what is usually called by names such as "n q_1"."""
        return [self.symbol(*name.split("_")) for name in names.split()]

    def say(self, sentence: str, *cells: Cell) -> list[Cell]:
        """Return a sentence with a letter for each $n or $q_1, and these cells for each %s."""
        others = iter(cells)
        parts = [
            next(others) if slot == "%s" else self.symbols(slot[1:])[0]
            for slot in re.findall(_SLOT, sentence)
        ]
        return say(re.sub(_SLOT, "%s", sentence), *parts)
