"""The three ways in which a call can fail."""


class InvalidInput(ValueError):
    """The input is wrong or past a stated limit. The message names the cause and the cure.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Normal(0, -1)
    Traceback (most recent call last):
    symbolic_bayes.errors.InvalidInput: Normal needs sd > 0, but got Normal(mean=0, sd=-1)
    """


class NoClosedForm(Exception):
    """There is no formula in the symbolic parameters. The message says which of them need values.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Problem(["Normal(m, 1)", "Logistic(0, 1)"]).error
    Traceback (most recent call last):
    symbolic_bayes.errors.NoClosedForm: ...give a value to m with Problem.subs...
    """


class Undecided(ArithmeticError):
    """Something could not be established within the limit on work. The message says what.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> classes = [sb.Independent([sb.Logistic(m, 1 + m)] * 5) for m in range(6)]
    >>> sb.Problem(classes).error_value(30)
    Traceback (most recent call last):
    symbolic_bayes.errors.Undecided: ...error_estimate...
    """


class TooFewDigits(Undecided):
    """A method settled fewer digits than were asked for. ``digits`` says how many did."""

    def __init__(self, message: str, digits: int = 0) -> None:
        super().__init__(message)
        self.digits = digits
