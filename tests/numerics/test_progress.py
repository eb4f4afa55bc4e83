"""The progress bar is silent for short work."""

from symbolic_bayes._numerics import progress as module
from symbolic_bayes._numerics.progress import progress


def test_short_work_prints_nothing(capsys):
    assert list(progress(range(3), "counting")) == [0, 1, 2]
    assert capsys.readouterr().err == ""


def test_long_work_shows_a_bar(capsys, monkeypatch):
    monkeypatch.setattr(module, "DELAY", 0)
    list(progress(range(3), "counting"))
    assert "counting" in capsys.readouterr().err
