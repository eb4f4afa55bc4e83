"""Run exported code in its own language. Numbers go in and come out bit for bit."""

import ctypes
import shutil
import subprocess

import numpy as np
import pytest

import symbolic_bayes as sb

PROGRAMS = {"python": None, "c": "cc", "octave": "octave-cli", "r": "Rscript"}
LANGUAGES = [
    pytest.param(
        name,
        marks=pytest.mark.skipif(bool(tool) and not shutil.which(tool), reason=f"needs {tool}"),
    )
    for name, tool in PROGRAMS.items()
]


def run(result, language, folder, points, settings=((),), boundaries=False):
    """Return for each tuple of parameters the class of each point, or else the boundaries."""
    points, settings = np.array(points, float), [tuple(map(float, each)) for each in settings]
    runner = {"python": _python, "c": _c, "octave": _octave, "r": _r}[language]
    return runner(sb.export(result, language), folder, points, settings, boundaries)


def _python(source, folder, points, settings, boundaries):
    module = {}
    exec(source, module)
    if boundaries:
        return [module["boundaries"](*each) for each in settings]
    return [[module["classify"](x, *each) for x in points.tolist()] for each in settings]


def _c(source, folder, points, settings, boundaries):
    stem = f"rule{len(list(folder.iterdir()))}"  # a library that is loaded is not read again
    (folder / f"{stem}.c").write_text(source, encoding="utf-8")
    strict = "-std=c99 -Wall -Wextra -Wno-unused-parameter -pedantic -Werror"
    _check(f"cc {strict} -shared -fPIC {stem}.c -o {stem}.so -lm", folder)
    library, room = ctypes.CDLL(str(folder / f"{stem}.so")), (ctypes.c_double * 100)()
    settings = [list(map(ctypes.c_double, each)) for each in settings]
    if boundaries:
        return [room[: library.boundaries(*each, room)] for each in settings]
    xs = [(ctypes.c_double * len(x))(*x) if np.ndim(x) else ctypes.c_double(x) for x in points]
    return [[library.classify(x, *each) for x in xs] for each in settings]


def _octave(source, folder, points, settings, boundaries):
    (folder / "classify.m").write_text(source, encoding="utf-8")
    lines = [f"x = [{'; '.join(' '.join(map(repr, np.ravel(x).tolist())) for x in points)}];"]
    for each in settings:
        arguments = "".join(f", {value!r}" for value in each)
        lines.append(f"{'[~, found]' if boundaries else 'found'} = classify(x{arguments});")
        lines.append("assert(isreal(found)); printf('%.17g ', found); printf('\\n');")
    (folder / "use.m").write_text("\n".join(lines))
    return _numbers(_check("octave-cli --norc --no-history --quiet use.m", folder))


def _r(source, folder, points, settings, boundaries):
    (folder / "rule.R").write_text(source, encoding="utf-8")
    np.concatenate([points.ravel(), np.ravel(settings)]).tofile(folder / "numbers")
    lines = ["options(warn = 2)", "source('rule.R')", "numbers <- file('numbers', 'rb')"]
    lines.append(
        f"x <- matrix(readBin(numbers, 'double', {points.size}), {len(points)}, byrow = TRUE)"
    )
    for each in settings:
        arguments = f"as.list(readBin(numbers, 'double', {len(each)}))"
        found = f"boundaries, {arguments}" if boundaries else f"classify, c(list(x), {arguments})"
        lines.append(f"cat(sprintf('%.17g', do.call({found})), '\\n')")
    (folder / "use.R").write_text("\n".join([*lines, "close(numbers)"]))
    return _numbers(_check("Rscript --vanilla --default-packages=stats use.R", folder))


def run_script(result, language, folder, lines):
    """Run lines of Octave or R that call the exported code, and return the numbers they print."""
    source = sb.export(result, language)
    if language == "octave":
        (folder / "classify.m").write_text(source, encoding="utf-8")
        (folder / "use.m").write_text("\n".join(lines), encoding="utf-8")
        return _numbers(_check("octave-cli --norc --no-history --quiet use.m", folder))
    (folder / "use.R").write_text("\n".join([source, *lines]), encoding="utf-8")
    return _numbers(_check("Rscript --vanilla --default-packages=stats use.R", folder))


def _check(command, folder):
    done = subprocess.run(command.split(), cwd=folder, capture_output=True, text=True, timeout=100)
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout


def _numbers(output):
    return [list(map(float, line.split())) for line in output.splitlines()]


def places(problem, points):
    """Return the position of the library's own decision at each point, and -1 where it refuses."""

    def place(point):
        try:
            return problem.spec.decisions.index(problem.classify(point))
        except sb.InvalidInput:
            return -1

    return [place(point) for point in np.array(points, float).tolist()]
