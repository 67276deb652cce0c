"""Lets a scene give a list, or a number, for a script's field that is annotated with NumPy."""

import functools
import types
from typing import Any, Union, get_args, get_origin

import numpy as np
from pydantic import BaseModel, BeforeValidator


def accept_lists_as_arrays(model: type[BaseModel]) -> None:
    changed = False
    for name, field in model.model_fields.items():
        is_own = name in vars(model).get("__annotations__", model.model_fields)
        if is_own and (convert := _converter(field.annotation)) is not None:
            field.metadata.append(BeforeValidator(convert))
            changed = True
    if changed and model.__pydantic_complete__:
        model.model_rebuild(force=True)


def _converter(annotation: Any) -> "functools.partial[object] | None":
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, types.UnionType):
        others = [item for item in arguments if item is not types.NoneType]
        return _converter(others[0]) if len(others) == 1 else None
    if isinstance(annotation, type) and issubclass(annotation, np.generic):
        return functools.partial(_as_numpy, dtype=annotation, is_scalar=True)
    kind = origin or annotation
    kind = getattr(kind, "__value__", kind)  # NDArray may be an alias that is not yet expanded
    if (get_origin(kind) or kind) is not np.ndarray:
        return None
    (dtype,) = (get_args(arguments[-1]) or arguments[-1:]) if arguments else (None,)
    is_concrete = dtype in np.sctypeDict.values()
    return functools.partial(_as_numpy, dtype=dtype if is_concrete else None, is_scalar=False)


def _as_numpy(value: object, *, dtype: Any, is_scalar: bool) -> object:
    if not isinstance(value, int | float if is_scalar else list):
        return value
    try:
        array = np.array(value, dtype)
    except (TypeError, OverflowError) as error:
        raise ValueError(str(error)) from None
    return array[()] if is_scalar else array
