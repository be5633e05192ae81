"""Every public class, method, property and function passes numpydoc's checks. `test_docs.py` runs the examples."""

import inspect

import numpy as np
import pytest
from numpydoc.docscrape import NumpyDocString
from numpydoc.validate import validate
from public_api import MADE_BY_THE_LIBRARY, MEMBERS, PUBLIC

DOCUMENTED = PUBLIC | MEMBERS
OPTIONAL = {
    "ES01",  # an extended summary, where one line says it all
    "SA01",  # See Also: the API page groups related names
}


def exemptions(name, item):
    """The checks that cannot apply to this object."""
    if not callable(item):
        return {"EX01"}  # a property is read and not called, so its class's example serves
    if isinstance(item, np.ufunc):
        return {"PR01", "PR02"}  # NumPy's signature calls the inputs x1, x2 and so on
    return {"PR01"} if name in MADE_BY_THE_LIBRARY else set()


@pytest.mark.parametrize("name", DOCUMENTED)
def test_numpydoc_finds_no_fault(name):
    exempt = OPTIONAL | exemptions(name, DOCUMENTED[name])
    assert not [f"{code}: {message}" for code, message in validate(name)["errors"] if code not in exempt]


@pytest.mark.parametrize("name", [name for name, item in DOCUMENTED.items() if callable(item)])
def test_what_numpydoc_cannot_see(name):
    """It finds no return statement in a hook or a ufunc, and takes any text for an example."""
    item = DOCUMENTED[name]
    sections = NumpyDocString(inspect.getdoc(item))
    assert any(line.startswith(">>>") for line in sections["Examples"])
    if isinstance(item, np.ufunc):
        assert len(sections["Parameters"]) == item.nin
    if not isinstance(item, type) and name != "umpbt.show_config":
        assert sections["Returns"]
