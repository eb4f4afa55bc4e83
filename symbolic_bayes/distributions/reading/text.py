"""Read text that may name classes, as "[Normal(0, 1), 2*Laplace(0, 1) + 1]" does."""

import pkgutil
from collections.abc import Mapping
from importlib import import_module

import sympy
from sympy import Expr, S, Symbol

from ..._exact.forms import build
from ..._inputs.parsing import Parser
from ..._inputs.tokens import Token
from ..._inputs.vocabulary import function_named
from .. import multivariate
from ..distribution import BY_NAME, Distribution


def _class_named(token: Token) -> type[Distribution] | None:
    """Return the class that a name stands for, in any case unless it also names a function."""
    if function_named(token) or token.text in BY_NAME:
        return BY_NAME.get(token.text)
    if token.text.lower() not in map(str.lower, BY_NAME):
        _load_other_classes()
    return {name.lower(): kind for name, kind in BY_NAME.items()}.get(token.text.lower())


def _load_other_classes() -> None:
    """Load the classes that the package leaves for later, so that they register themselves."""
    import_module("..transformed", __package__)
    import_module("..generalized_chi_squared", __package__)
    for module in pkgutil.iter_modules(multivariate.__path__, f"{multivariate.__name__}."):
        import_module(module.name)


class ClassParser(Parser):
    """A parser that knows the classes. One may be scaled and moved, but is no part of a formula."""

    def __init__(self, text: str, symbols: Mapping[str, Symbol] | None = None) -> None:
        super().__init__(text, symbols)
        self._laws: dict[Symbol, Distribution] = {}  # those in a formula, by their placeholders

    def item(self) -> object:
        if self._is_lone_call():
            if kind := _class_named(self.token()):
                self.position += 2
                return self._constructed(kind)
            if self.peek() == "Exp":
                return self._exponential()
        value = super().item()
        if isinstance(value, sympy.Basic) and self._laws and value.has(*self._laws):
            return self._moved_law(value)
        return value

    def call(self, token: Token) -> object:
        if function_named(token) or not (kind := _class_named(token)):
            return super().call(token)
        placeholder = sympy.Dummy(token.text)
        self._laws[placeholder] = self._constructed(kind)
        return placeholder

    def known_calls(self) -> list[str]:
        return [*super().known_calls(), *BY_NAME]

    def _constructed(self, kind: type[Distribution]) -> Distribution:
        arguments = self.items(")", self._argument)
        keywords = {name: value for name, value in arguments if name}
        values = [value for name, value in arguments if not name]
        if len(keywords) + len(values) < len(arguments):
            self.fail("a keyword is given twice; keep one")
        if any(name for name, _ in arguments[: len(values)]):
            self.fail("a value without a keyword follows one with; name both")
        return kind(*values, **keywords)

    def _argument(self) -> tuple[str, object]:
        keyword = ""
        if self.token().kind == "name" and self.peek(1) == "=":
            keyword = self.peek()
            self.position += 2
        return keyword, self.item()

    def _is_lone_call(self) -> bool:
        """Whether a call comes next that is no part of a formula, as it is in Beta(2, 3)*x."""
        return self.peek(1) == "(" and self.peek(self.after_brackets(1)) in ("", *",]);:")

    def _exponential(self) -> Expr:
        """Read a lone Exp(...), unless what it holds could be the parameter of a distribution."""
        self.position += 2
        keyword, given = self._argument()
        argument = self.operand(given)
        self.expect(")")
        if keyword:
            self.fail(f"the distribution is written Exponential({keyword}={argument})")
        if sympy.posify(argument)[0].is_positive:
            self.fail(
                f"Exp may be a law or a power of e; write Exponential(rate={argument}) or "
                f"Exponential(mean={argument}) for the one, and exp({argument}) for the other"
            )
        return self._checked(build(sympy.exp, argument))

    def _moved_law(self, formula: sympy.Basic) -> object:
        """Return a*law + b from that formula in the law's placeholder."""
        placeholder, *others = formula.free_symbols.intersection(self._laws)
        scale = formula.diff(placeholder) if isinstance(formula, Expr) else placeholder
        if others or scale.has(placeholder, sympy.Piecewise):
            self.fail(
                "a class is not a formula, and can only be scaled and moved, as in "
                "2*Normal(0, 1) + 1; combine classes with Mixture"
            )
        shift = formula.xreplace({placeholder: S.Zero})
        if shift == 0 and not (scale.is_negative or (scale - 1).is_nonnegative):
            self.fail(
                f"{scale} may be the prior of the class or its scale; give a prior apart from "
                "its class, and a scale as a parameter"
            )
        return scale * self._laws[placeholder] + shift
