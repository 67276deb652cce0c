"""The parameters that a scene declares, and the check of a session's values for them."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import (
    BeforeValidator,
    Field,
    StrictBool,
    StrictInt,
    StrictStr,
    model_validator,
)

from tailrace_scene.core import limits
from tailrace_scene.core.normal_names import normal
from tailrace_scene.core.problems import unknown
from tailrace_scene.core.values import Finite, Part, is_number

PARAM_TEXT_LENGTH_MAX = 1024

ParamValue = bool | int | float | str


def _single(value: object) -> object:
    if not isinstance(value, ParamValue):
        raise ValueError("must be true or false, a number or text")
    return value


_Value = Annotated[StrictBool | StrictInt | Finite | StrictStr, BeforeValidator(_single)]

_NUMERAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?", re.ASCII)


class Param(Part):
    """A value that each session can be given. Scripts read it from `world.params`."""

    default: _Value
    """Its value where none is given. It also sets the type: true or false, text, or a number. A
    number must be whole unless this, `min`, `max` or a choice is written with a point."""
    min: StrictInt | Finite | None = None
    """The least that a number may be."""
    max: StrictInt | Finite | None = None
    """The most that a number may be."""
    choices: Annotated[tuple[_Value, ...], Field(max_length=256)] = ()
    """The only values that are allowed."""

    def checked(self, value: object) -> ParamValue:
        """A value as scripts get it. Text, as from an address, may spell a value of any type."""
        typed = self._typed(value)
        if self.choices and typed not in self.choices:
            listed = ", ".join(map(_shown, self.choices))
            raise ValueError(f"must be one of {listed}, not {_shown(value)}")
        return typed

    def _typed(self, value: object) -> ParamValue:
        if isinstance(self.default, bool):
            if not isinstance(value, bool) and value not in ("true", "false"):
                raise ValueError(f"must be true or false, not {_shown(value)}")
            return value in (True, "true")
        if not isinstance(self.default, str):
            return self._number(value)
        if not isinstance(value, str):
            raise ValueError(f"must be text, not {_shown(value)}")
        if len(value) > PARAM_TEXT_LENGTH_MAX:
            raise ValueError(f"has at most {PARAM_TEXT_LENGTH_MAX} characters")
        return normal(value)

    def _number(self, value: object) -> float:
        number = float(value) if isinstance(value, str) and _NUMERAL.fullmatch(value) else value
        if not is_number(number):
            raise ValueError(f"must be a number, not {_shown(value)}")
        least = -limits.NUMBER_MAX if self.min is None else self.min
        most = limits.NUMBER_MAX if self.max is None else self.max
        if not least <= number <= most:
            raise ValueError(f"must be from {least:g} to {most:g}, not {_shown(value)}")
        if any(isinstance(it, float) for it in (self.default, self.min, self.max, *self.choices)):
            return float(number)
        if number != math.floor(number):
            raise ValueError(f"must be a whole number, not {_shown(value)}")
        return int(number)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not is_number(self.default) and (self.min, self.max) != (None, None):
            raise ValueError("min and max are for numbers, and the default is not one")
        for choice in self.choices:
            try:
                if self._typed(choice) != choice:
                    raise ValueError(f"must be of the default's type, not {_shown(choice)}")
            except ValueError as error:
                raise ValueError(f"a choice {error}") from None
        try:
            self.checked(self.default)
        except ValueError as error:
            raise ValueError(f"the default {error}") from None
        return self


def _from_default(value: object) -> object:
    return {"default": value} if isinstance(value, ParamValue) else value


ParamOrDefault = Annotated[
    Param, BeforeValidator(_from_default, json_schema_input_type=Param | ParamValue)
]


def checked_params(
    declared: Mapping[str, Param], given: Mapping[str, object]
) -> dict[str, ParamValue]:
    """A value for every declared parameter, in the scene's order. Raises ValueError."""
    given = {normal(name): value for name, value in given.items()}
    for name in sorted(given.keys() - declared.keys()):
        raise ValueError(unknown("parameter", name, declared))
    values = {}
    for name, param in declared.items():
        try:
            values[name] = param.checked(given.get(name, param.default))
        except ValueError as error:
            raise ValueError(f'the parameter "{name}" {error}') from None
    return values


def _shown(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else repr(value)[:60]
