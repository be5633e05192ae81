"""The public names and the members of each class, for the tests of the docstrings and for the manual's class pages."""

from types import FunctionType, MethodType

import umpbt
from umpbt._support.immutable import lazy

NAMESPACES = [umpbt, umpbt.bayes, umpbt.existence, umpbt.plot, umpbt.priors, umpbt.special]
PUBLIC = {
    f"{namespace.__name__}.{name}": getattr(namespace, name)
    for namespace in NAMESPACES
    for name in namespace.__all__
    if callable(getattr(namespace, name))
}
CLASSES = {name: item for name, item in PUBLIC.items() if isinstance(item, type)}
MOST_USED = {"design", "test", "bf"}  # these lead their sections, and the rest keep the order of the source

# Users get these from a call and never construct them, so their constructors' parameters are not documented.
MADE_BY_THE_LIBRARY = {
    "umpbt.Combination",
    "umpbt.Design",
    "umpbt.ModelComparison",
    "umpbt.Result",
    "umpbt.SequentialDesign",
    "umpbt.SequentialOutcome",
    "umpbt.Simulation",
    "umpbt.Study",
    "umpbt.TableResult",
    "umpbt.TableSimulation",
    "umpbt.VariableSelection",
    "umpbt.bayes.BayesResult",
    "umpbt.bayes.Comparison",
    "umpbt.existence.ExistenceResult",
}


def public_bases(cls):
    """The names of the public classes that this one derives from, the nearest first."""
    return [name for base in cls.__mro__[1:] for name, public in CLASSES.items() if public is base]


def members(cls):
    """The members that are documented with this class, as lists of names under the headings of its page.

    Left out are those marked ``:meta private:``, and those inherited from a public base. Hooks are listed only with
    `Model`, the one class that users derive from.
    """
    inherited = {base for name in public_bases(cls) for base in CLASSES[name].__mro__}
    own = [vars(base) for base in cls.__mro__ if base not in inherited and base.__module__.startswith("umpbt")]
    found = {"Methods": [], "Properties": [], "Hooks": []}
    names = dict.fromkeys(name for namespace in own for name in namespace if not name.startswith("_"))
    for name in sorted(names, key=lambda name: name not in MOST_USED):
        member = getattr(cls, name)
        if not isinstance(member, FunctionType | MethodType | property | lazy):
            continue
        texts = [vars(base)[name].__doc__ or "" for base in cls.__mro__ if name in vars(base)]
        if any(":meta private:" in text for text in texts):
            continue
        if not any(text.startswith("Hook") for text in texts):
            found["Methods" if callable(member) else "Properties"].append(name)
        elif cls is umpbt.Model:
            found["Hooks"].append(name)
    return found


MEMBERS = {
    f"{owner}.{name}": getattr(cls, name)
    for owner, cls in CLASSES.items()
    for names in members(cls).values()
    for name in names
}
