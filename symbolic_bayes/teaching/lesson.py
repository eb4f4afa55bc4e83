"""A derivation, and the forms in which it is shown."""

from collections.abc import Sequence
from dataclasses import dataclass

from .document import document_of
from .markdown import markdown_of
from .model import Step
from .terminal import text_of


@dataclass(frozen=True, repr=False)
class Lesson:
    """A titled list of steps, of which the first states the problem.

    It prints in a terminal and renders in Jupyter.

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
        """Return the exercise sheet: the problem, and the task of each step without its answer."""
        problem, *working = self.steps
        tasks = [Step(step.title, [step.task]) for step in working if step.task is not None]
        return Lesson(f"{self.title}: exercises", (problem, *tasks))

    def latex(self) -> str:
        """Return a whole document for pdflatex."""
        return document_of(self.title, self.steps)

    def markdown(self) -> str:
        """Return Markdown, with formulas between dollar signs."""
        return markdown_of(self.title, self.steps)

    _repr_markdown_ = markdown

    def __repr__(self) -> str:
        return text_of(self.title, self.steps)
