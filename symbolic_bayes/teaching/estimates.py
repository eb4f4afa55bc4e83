"""How each model of ``learning`` estimates its classes from the rows."""

from collections.abc import Iterator

from sympy import Function, IndexedBase, MatrixSymbol, Sum, Symbol, log

from .._documents import Block, Formula
from ..learning.fitted import FittedProblem, Model
from .letters import Alphabet

LETTERS = {
    "a": ("alpha", "u"),  # a mean, or the midpoint of two
    "b": ("beta", "v"),  # another mean, or half the step between two
    "i": ("c", "nu"),  # the index of a class
    "j": ("r", "l"),  # the index of a row
    "k": ("C", "kappa"),  # the number of classes
    "m": ("mu", "M"),  # a sample mean
    "n": ("N", "nu"),  # a number of rows
    "q": ("p", "omega"),  # a share
    "f": ("phi", "p"),  # a density
    "A": ("W", "B"),  # a scatter matrix
    "K": ("H", "V"),  # a kernel, or the covariance of all rows
    "S": ("V", "Omega"),  # a sample covariance
    "sigma": ("tau", "s"),
    "theta": ("eta", "psi"),
}
SCATTER = (
    "The mean %s of a class is that of its %s rows. Its scatter %s is the sum of the outer "
    "products of the rows less that mean. "
)
X = IndexedBase("x")


def estimates_of(problem: FittedProblem) -> Iterator[Block]:
    """Yield the estimators of a fitted problem, in letters that are none of its columns."""
    taken = (*problem.variables, *problem.parameters)
    letters = Alphabet((symbol.name for symbol in taken), LETTERS)
    if problem.model.has_labels:
        return _with_labels(problem.model, letters)
    return _without_labels(problem.model, letters)


def _with_labels(model: Model, letters: Alphabet) -> Iterator[Block]:
    i, j, k, n, theta = letters.symbols("i j k n theta")
    mean, count, scatter, covariance = (letters.symbol(usual, i) for usual in "mnAS")

    def after_scatter(words: str) -> Block:
        return letters.say(SCATTER + words, mean, count, scatter)

    match model:
        case Model.NORMAL:
            yield after_scatter("The unbiased covariance is")
            yield Formula(covariance, "=", scatter / (count - 1))
        case Model.DIAGONAL:
            yield after_scatter(
                "The columns are taken as independent, so only the variances are kept:"
            )
            yield Formula(covariance, "=", Function("diag")(scatter) / (count - 1))
        case Model.SHARED:
            yield after_scatter(
                "The $k classes share a covariance, so their scatters are pooled over all $n rows:"
            )
            total = Sum(IndexedBase(letters.name("A"))[i], (i, 1, k))
            yield Formula(letters.symbol("S"), "=", total / (n - k))
        case Model.EQUAL_MEANS:
            yield letters.say(
                "The classes share a mean $a, which is that of all the rows unless it is given. "
                "With %s the sum of the outer products of a class's %s rows less $a, its "
                "covariance is",
                *(scatter, count),
            )
            yield Formula(covariance, "=", scatter / count)
        case Model.KDE:
            yield letters.say(
                "Put a normal kernel $K at each row of a class, and average. Unless the bandwidth "
                "is given, the kernel has the class's covariance, shrunk by Scott's rule."
            )
            x, kernel = Symbol("x"), Function(letters.name("K"))
            density = Function(letters.name("f", i))(x)
            yield Formula(density, "=", Sum(kernel(x - X[j]), (j, 1, count)) / count)
        case _:
            yield letters.say(
                "In each class and column, take the parameters $theta under which its values are "
                "most likely: those that maximise"
            )
            yield Formula(Sum(log(Function(letters.name("f"))(X[j], theta)), (j, 1, count)))


def _without_labels(model: Model, letters: Alphabet) -> Iterator[Block]:
    a, b, j, n, q, sigma = letters.symbols("a b j n q sigma")
    match model:
        case Model.UNLABELLED:
            yield letters.say(
                "A row is $a + $b or $a − $b, with equal chances, plus noise of variance %s in "
                "each coordinate. So the mean of the rows estimates $a, and their covariance "
                "estimates",
                sigma**2,
            )
            half, identity = MatrixSymbol(b.name, n, 1), MatrixSymbol("I", n, n)
            yield Formula(letters.symbol("K"), "=", sigma**2 * identity + half * half.T)
            yield letters.say(
                "Its largest eigenvalue exceeds %s by the squared length of $b, and its "
                "eigenvector lies along $b. The sign of $b cannot be learned. If $sigma is not "
                "given, the other eigenvalues give it, or on the line the likelihood.",
                sigma**2,
            )
        case Model.MIXTURE:
            yield letters.say(
                "Each class is normal, with variance %s in each coordinate. Project the rows on "
                "their axis of largest variance. Equal shares about the mean suit those values "
                "badly, so take the share $q and the means $a and $b under which they are most "
                "likely: those that maximise",
                sigma**2,
            )
            f = Function(letters.name("f"))
            yield Formula(Sum(log((1 - q) * f(X[j] - a) + q * f(X[j] - b)), (j, 1, n)))
            yield letters.say(
                "Here $f is the normal density of mean 0 and variance %s. The EM algorithm climbs "
                "towards a peak, and stops well within the sampling error. If $sigma is not "
                "given, the other axes give it, or on the line the likelihood.",
                sigma**2,
            )
        case _:
            yield (
                "Each class is normal. The EM algorithm repeats two steps until the likelihood "
                "settles. First, share each row among the classes by its posterior probabilities. "
                "Then estimate each prior, mean and covariance from the rows so weighted. "
                "Schwarz's criterion chooses how far the covariances may differ."
            )
