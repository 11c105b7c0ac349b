"""Every public function documents its parameters and its result, in NumPy's style."""

import inspect
import re

import pytest

import nbgui.core

FUNCTIONS = [each for name in nbgui.core.__all__ if inspect.isfunction(each := getattr(nbgui.core, name))]
each_function = pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)


def section(function, title):
    """Return the text under that heading of the docstring, or "" where there is no such heading."""
    _, *parts = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.getdoc(function) or "", flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True)).get(title, "").strip()


@each_function
def test_the_parameters_section_names_exactly_the_parameters(function):
    entries = re.findall(r"^([\w*][\w*, ]*?)(?: : .*)?$", section(function, "Parameters"), re.MULTILINE)
    documented = {name.strip(" *") for entry in entries for name in entry.split(",")}
    assert documented == set(inspect.signature(function).parameters)


@each_function
def test_there_is_a_returns_section_unless_nothing_is_returned(function):
    assert section(function, "Returns") or inspect.signature(function).return_annotation in (None, "None")
