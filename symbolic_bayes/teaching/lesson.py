"""A derivation, its steps, and the forms in which it is shown."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import singledispatch

import sympy

from .._documents import (
    Block,
    Cell,
    Formula,
    Picture,
    Section,
    Table,
    Title,
    html_of,
    latex_of,
    markdown_of,
    text_of,
)
from .._documents.model import parts_of
from ..errors import InvalidInput
from .legibility import legible


@dataclass(frozen=True)
class Step:
    """One step of a derivation.

    Parameters
    ----------
    title : str
        The heading.
    blocks : sequence
        Paragraphs, formulas, tables and pictures. A paragraph is text, or a list of text and SymPy
        objects.
    task : str or list, optional
        What stands in the step's place on the exercise sheet. With None it is left off.
    decimals : bool, default False
        Whether to show 3/10 as 0.3. The objects in ``math`` stay exact.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> step = sb.explain(sb.Problem([sb.Exponential(1), sb.Exponential(2)])).steps[3]
    >>> step.title, step.task
    ('Its logarithm', 'Take the logarithm, and collect the terms.')
    """

    title: str
    blocks: Sequence[Block]
    task: Cell | None = None
    decimals: bool = False

    @property
    def math(self) -> sympy.Tuple:
        """The exact SymPy objects in the step's formulas and tables, in the order shown.

        A step that has neither gives those in its sentences.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.explain(sb.Problem([sb.Exponential(1), sb.Exponential(2)])).steps[3].math[-1]
        Eq(h(x), x - log(2))
        """
        displayed, in_sentences = [], []
        for block in self.blocks:
            if isinstance(block, Formula):
                displayed += block.statements()
            elif isinstance(block, Table):
                displayed += _objects(list(block.rows))
            elif not isinstance(block, Picture):
                in_sentences += _objects(block)
        return sympy.Tuple(*(displayed or in_sentences))


def _objects(cell: Cell) -> list[sympy.Basic]:
    return [part for part in parts_of(cell) if isinstance(part, sympy.Basic)]


@dataclass(frozen=True, repr=False)
class Lesson:
    """A derivation, which prints in a terminal and renders in Jupyter.

    Parameters
    ----------
    title : str
        The heading.
    steps : sequence of Step
        The first states the problem.

    Examples
    --------
    >>> from symbolic_bayes.teaching import Lesson, Step
    >>> print(Lesson("Halving", [Step("The problem", ["Solve 2x = 6."])]))
    Halving
    =======
    <BLANKLINE>
    1. The problem
       Solve 2x = 6.
    """

    title: str
    steps: Sequence[Step]

    def exercises(self) -> "Lesson":
        """Return the exercise sheet.

        Returns
        -------
        Lesson
            The problem, and the task of each step without its answer.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> lesson = sb.explain(sb.Problem([sb.Exponential(2), sb.Exponential(1)]))
        >>> lesson.exercises().steps[3].blocks
        ['Take the logarithm, and collect the terms.']
        """
        problem, *working = self.steps
        tasks = [replace(step, blocks=[step.task], task=None) for step in working if step.task]
        return Lesson(f"{self.title}: exercises", (problem, *tasks))

    def latex(self) -> str:
        r"""Return the handout as LaTeX.

        Returns
        -------
        str
            A whole file for pdflatex. Pictures are drawn within it, by TikZ.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> lesson = sb.explain(sb.Problem([sb.Exponential(2), sb.Exponential(1)]))
        >>> print(lesson.exercises().latex().splitlines()[0])
        \documentclass[11pt,a4paper]{article}
        """
        return latex_of(self._blocks())

    def markdown(self) -> str:
        """Return the handout as Markdown, which is also what Jupyter shows.

        Returns
        -------
        str
            Formulas stand between dollar signs. Pictures are embedded, so there is no second file.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> lesson = sb.explain(sb.Problem([sb.Exponential(2), sb.Exponential(1)]))
        >>> lesson.exercises().markdown().splitlines()[0]
        '## The Bayes rule and its error: exercises'
        """
        return markdown_of(self._blocks())

    def html(self) -> str:
        """Return the handout as HTML.

        Returns
        -------
        str
            A fragment for a page that runs MathJax with dollar signs. Pictures are embedded.

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> lesson = sb.explain(sb.Problem([sb.Exponential(2), sb.Exponential(1)]))
        >>> lesson.exercises().html().splitlines()[0]
        '<h2>The Bayes rule and its error: exercises</h2>'
        """
        return html_of(self._blocks())

    _repr_markdown_ = markdown

    def __repr__(self) -> str:
        return text_of(self._blocks())

    def _blocks(self) -> list[Block]:
        sections = (
            Section(f"{number}. {step.title}", [legible(b, step.decimals) for b in step.blocks])
            for number, step in enumerate(self.steps, 1)
        )
        return [Title(self.title), *sections]


@singledispatch
def lesson_of(result: object) -> Lesson:
    """Return the derivation of a result. Each kind of result registers its own."""
    raise InvalidInput(
        "explain takes a Problem, or a result of evaluate, detection, regression or learning, but "
        f"got {type(result).__name__}; for a formula, pass the problem or the "
        "learning.AndersonStatistic that it came from"
    )
