"""Every public name is in the reference, has a numpydoc docstring, and has real types."""

import doctest
import inspect
import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from numpydoc.docscrape import FunctionDoc, NumpyDocString

import symbolic_bayes as sb
from tests import users_script

ROOT = Path(__file__).parents[1]
MODULES = [sb, sb.detection, sb.learning, sb.genetic, sb.regression]
PUBLIC = {
    f"{module.__name__}.{name}".removeprefix("symbolic_bayes."): getattr(module, name)
    for module in MODULES
    for name in module.__all__
    if not inspect.ismodule(getattr(module, name))
}
# Annotations such as Positive cannot hold a docstring; Family describes them.
CALLED = [name for name, item in PUBLIC.items() if inspect.isclass(item) or inspect.isroutine(item)]


def is_ours(item):
    return getattr(item, "__module__", "").startswith("symbolic_bayes")


def members_of(kind):
    """Return the members that a class or its private bases declare, less other libraries' hooks."""
    inherited = {name for base in kind.__mro__ if not is_ours(base) for name in vars(base)}
    return {
        name: getattr(kind, name)
        for base in (kind, *(base for base in kind.__bases__ if base not in PUBLIC.values()))
        if is_ours(base)
        for name, member in vars(base).items()
        if not name.startswith("_") and name not in inherited
        if inspect.isroutine(member) or isinstance(member, property)
    }


MEMBERS = {
    f"{name}.{member}": item
    for name, kind in PUBLIC.items()
    if inspect.isclass(kind)
    for member, item in members_of(kind).items()
}
FUNCTIONS = {
    name: item
    for name, item in (PUBLIC | MEMBERS).items()
    if inspect.isfunction(item) or inspect.ismethod(item)
}


def documented(item, section):
    entries = NumpyDocString(inspect.getdoc(item) or "")[section]
    return [name.strip(" *\\") for entry in entries for name in entry.name.split(",")]


@pytest.mark.parametrize("name", PUBLIC)
def test_a_name_is_in_the_reference(name):
    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    assert re.search(rf"`{name.split('.')[-1]}\b", reference)


@pytest.mark.slow
@pytest.mark.parametrize("name", CALLED)
def test_an_example_runs_as_pasted(name):
    """Doctests check the output, but they also see the names of the module that holds them."""
    text = "\n".join(NumpyDocString(inspect.getdoc(PUBLIC[name]))["Examples"]) + "\n"
    test = doctest.DocTestParser().get_doctest(text, {}, name, None, None)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, attempted = doctest.DocTestRunner(optionflags=flags).run(test)
    assert attempted > 0
    assert failed == 0


@pytest.mark.parametrize("name", MEMBERS)
def test_a_member_has_a_summary(name):
    assert inspect.getdoc(MEMBERS[name])


@pytest.mark.parametrize("name", [name for name in PUBLIC if name in FUNCTIONS])
def test_a_function_documents_its_parameters_and_its_result(name):
    function = FUNCTIONS[name]
    assert documented(function, "Parameters") == list(inspect.signature(function).parameters)
    assert FunctionDoc(function)["Returns"]


@pytest.mark.parametrize("name", [name for name in MEMBERS if name in FUNCTIONS])
def test_a_method_documents_its_parameters(name):
    method = FUNCTIONS[name]
    expected = [own for own in inspect.signature(method).parameters if own != "self"]
    assert documented(method, "Parameters") == expected


# The manual's examples have no annotations and reuse names, and SymPy ships no types.
AS_IN_A_NOTEBOOK = (
    "# mypy: allow-redefinition, "
    'disable-error-code="import-untyped, no-untyped-def, var-annotated"\n'
)


@pytest.mark.slow
def test_a_users_script_and_the_manual_pass_strict_mypy(tmp_path):
    shutil.copy(users_script.__file__, tmp_path)
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        if page.stem != "architecture":
            examples = doctest.DocTestParser().get_examples(page.read_text("utf-8"))
            source = AS_IN_A_NOTEBOOK + "".join(example.source for example in examples)
            (tmp_path / f"page_{page.stem.replace('-', '_')}.py").write_text(source, "utf-8")
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "."],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout


@pytest.mark.slow
def test_a_users_script_runs():
    assert users_script.main() is None


def test_the_version_is_that_of_the_installed_package():
    assert sb.__version__ == version("symbolic-bayes")


@pytest.mark.slow
def test_importing_the_package_loads_no_array_library():
    heavy = "{'numpy', 'scipy', 'matplotlib', 'tqdm'}"
    code = f"import sys, symbolic_bayes; print({heavy} & set(sys.modules))"
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "set()\n"
