"""A progress bar that appears only once the work has proved long."""

import time
from collections.abc import Iterable, Iterator, Sized
from typing import TYPE_CHECKING, Self, TypeVar

if TYPE_CHECKING:
    from tqdm import tqdm

T = TypeVar("T")
DELAY = 2.0  # seconds; shorter work stays silent, and does not pay for importing tqdm


class Progress:
    """Counts steps inside a ``with`` block. ``total`` is None if their number is not known.

    >>> with Progress("sweep", total=3) as bar:
    ...     bar.advance(3)
    """

    def __init__(self, description: str, total: int | None = None, shown: bool = True) -> None:
        self.description, self.total, self.shown = description, total, shown
        self.done = 0
        self._started = time.monotonic()
        self._bar: tqdm | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def advance(self, steps: int = 1, note: str = "") -> None:
        """Count steps as done. A ``note``, such as the best value so far, stands after the bar."""
        self.done += steps
        if self._bar is None:
            if not self.shown or time.monotonic() - self._started < DELAY:
                return
            from tqdm import tqdm

            self._bar = tqdm(
                desc=self.description, total=self.total, initial=self.done - steps, leave=False
            )
        self._bar.set_postfix_str(note, refresh=False)
        self._bar.update(steps)


def progress(items: Iterable[T], description: str) -> Iterator[T]:
    """Yield the items, with a bar if going through them takes long."""
    with Progress(description, len(items) if isinstance(items, Sized) else None) as bar:
        for item in items:
            yield item
            bar.advance()
