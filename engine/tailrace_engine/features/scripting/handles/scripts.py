"""Finding a running script by its class."""

from collections.abc import Sequence
from typing import TypeVar

from tailrace.script import Script
from tailrace_engine.features.scripting.checks import shown

S = TypeVar("S")


def find_script(scripts: Sequence[Script], kind: type[S]) -> S | None:
    """The first of a class or a subclass."""
    if not isinstance(kind, type):
        raise ValueError(f"give a script's class, as in script(Health), not {shown(kind)}")
    return next((script for script in scripts if isinstance(script, kind)), None)


def no_script(owner: str, scripts: Sequence[Script], kind: type) -> LookupError:
    names = [type(script).__name__ for script in scripts]
    if kind.__name__ in names:
        return LookupError(
            f"the script {kind.__name__} of {owner} is another class of that name; import it from "
            "the file that is registered"
        )
    return LookupError(
        f"{owner} has no script {kind.__name__}; it has {', '.join(names) or 'none'}"
    )
