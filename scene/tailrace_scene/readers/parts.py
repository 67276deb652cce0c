"""Validates plain data as a part of the model, with every mistake put in an author's words."""

import re
import typing
from collections.abc import Iterator, Mapping, Sequence

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from tailrace_scene.core import limits
from tailrace_scene.core.problems import Problem, SceneError, join_key, unknown
from tailrace_scene.core.references import Declared

Model = typing.TypeVar("Model", bound=BaseModel)

_MISSING = 'the key "{}" is missing'
_EXPECTED = {
    "bool_parsing": "true or false",
    "bool_type": "true or false",
    "dict_type": "a mapping of keys to values",
    "finite_number": "a finite number",
    "float_type": "a number",
    "int_from_float": "a whole number",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "model_attributes_type": "a mapping of keys to values",
    "model_type": "a mapping of keys to values",
    "string_type": "text",
    "tuple_type": "a list",
}


def validate_part(model: type[Model], data: Mapping[str, object], declared: Declared) -> Model:
    """Validates a scene or a part of one, whose prefabs are resolved."""
    check_tree_size(data)
    try:
        return model.model_validate(data, context=declared)
    except ValidationError as error:
        problems = [_problem(item, data, model) for item in error.errors(include_url=False)]
        raise SceneError(_without_echoes(problems)) from None


def _without_echoes(problems: Sequence[Problem]) -> list[Problem]:
    """Drops follow-on problems.

    A misspelt key is one mistake, though the right key is then missing too.
    """
    echoes = {
        Problem(problem.key, _MISSING.format(meant[1]))
        for problem in problems
        if problem.unknown_key and (meant := re.search(r'did you mean "(\w+)"', problem.message))
    }
    return [problem for problem in dict.fromkeys(problems) if problem not in echoes]


def check_tree_size(data: Mapping[str, object]) -> None:
    """Count entities before a model is made for any, since nested prefabs multiply."""
    level, count = [data], 0
    for section in data.get("prefabs"), data.get("worldspaces"):
        level += section.values() if isinstance(section, Mapping) else ()
    for _ in range(limits.DEPTH_MAX + 2):
        holders = [item for item in level if isinstance(item, Mapping)]
        level = []
        for holder in holders:
            below, chain = holder.get("children", holder.get("entities")), holder.get("chain")
            links = chain.get("links", 10) if isinstance(chain, Mapping) else 0
            count += min(abs(links), 256) if isinstance(links, int) else 0
            if isinstance(below, list | tuple):
                count += len(below)
                level += below
            if count > limits.ENTITIES_MAX:
                message = f"more than the limit of {limits.ENTITIES_MAX:,} entities"
                raise SceneError([Problem("entities", message)])
        if not level:
            return
    message = f"nested deeper than the limit of {limits.DEPTH_MAX} levels of children"
    raise SceneError([Problem("entities", message)])


def _problem(error: ErrorDetails, document: object, model: type[BaseModel]) -> Problem:
    location, kind = error["loc"], error["type"]
    if kind == "extra_forbidden":
        name = str(location[-1])
        message = unknown("key", name, _keys_at(location[:-1], model))
        return Problem(_key(location[:-1], document), message, unknown_key=name)
    if kind == "missing":
        missing = location[-1]
        message = _MISSING.format(missing) if isinstance(missing, str) else "is too short"
        if missing == "format":
            message += '; start the scene with "format: 1"'
        return Problem(_key(location[:-1], document), message)
    return Problem(_key(location, document), _message(error))


def _message(error: ErrorDetails) -> str:
    kind, context, given = error["type"], error.get("ctx", {}), error["input"]
    shown = _shown(given)
    if kind in _EXPECTED:
        return f"must be {_EXPECTED[kind]}, not {shown}"
    match kind:
        case "value_error":
            return str(context["error"])
        case "greater_than_equal" if context["ge"] == limits.SIZE_MIN and given <= 0:
            return f"must be above 0, not {shown}"
        case "greater_than_equal":
            return f"must be at least {context['ge']:g}, not {shown}"
        case "less_than_equal":
            return f"must be at most {context['le']:g}, not {shown}"
        case "literal_error" if error["loc"] == ("format",):
            return f"this version of Tailrace reads format 1, not {shown}"
        case "literal_error":
            return unknown("value", str(given), context["expected"].split("'")[1::2])
        case "union_tag_invalid":
            return unknown("kind", context["tag"], context["expected_tags"].split("'")[1::2])
        case "union_tag_not_found":
            return _MISSING.format("kind")
        case "string_too_long":
            return f"has at most {context['max_length']} characters, not {len(given)}"
        case "too_long":
            return f"takes at most {context['max_length']} items, not {len(given)}"
        case "too_short":
            return f"needs at least {context['min_length']} items"
    return error["msg"][0].lower() + error["msg"][1:]


def _shown(value: object) -> str:
    if isinstance(value, str):
        return f'the text "{value[:40]}"'
    if isinstance(value, Mapping):
        return "a mapping"
    if isinstance(value, list | tuple):
        return "a list"
    return "empty" if value is None else str(value).lower()[:40]


def _key(location: Sequence[str | int], document: object) -> str:
    """The location as the author wrote it: pydantic adds steps, such as a union's tag."""
    key, node, tagged = "", document, None
    for part in location:
        if isinstance(node, Mapping) and node.get("kind") == part and tagged is not node:
            tagged = node  # a text has a key "text" too, and an image "image"
        elif isinstance(node, Mapping) and part in node:
            key, node = join_key(key, str(part)), node[part]
        elif isinstance(node, list | tuple) and isinstance(part, int):
            key, node = join_key(key, part), node[part]
    return key


def _keys_at(location: Sequence[str | int], model: type[BaseModel]) -> list[str]:
    """The keys that the model allows at a location."""
    models = [model]
    is_name = False  # the step after a dict-valued key is a name of the author's choice
    for part in location:
        if is_name or isinstance(part, int):
            is_name = False
        elif tagged := [m for m in models if part in (m.__name__, *_kinds_of(m))]:
            models = tagged
        elif part in models[0].model_fields:
            models[0].model_rebuild()  # if it was put off, its annotations are not yet resolved
            annotation = models[0].model_fields[part].annotation
            models = list(_models_in(annotation))
            is_name = typing.get_origin(annotation) is dict
    return list(models[0].model_fields)


def _kinds_of(model: type[BaseModel]) -> tuple[str, ...]:
    kind = model.model_fields.get("kind")
    return () if kind is None else typing.get_args(kind.annotation)


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from _models_in(argument)
