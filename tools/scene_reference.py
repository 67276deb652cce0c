"""The scene's JSON Schema as a page of tables."""

import json

from tailrace_scene.core import limits

_PLAINEST_ELEMENT = "Panel"
_OPENING = """\
# Scene reference

<!-- Written by `make generate` from the scene model's docstrings. Edit those. -->

Every key of a scene. [Scenes](../guide/scenes.md) explains how they work together. A key with no
default is required.
"""


def scene_reference(schema: dict) -> str:
    """Sections come in the order in which a reader first meets them."""
    definitions = {"Scene": schema, **schema["$defs"]}
    names, lines = ["Scene"], [_OPENING]
    for name in names:
        model = definitions[name]
        lines += [f"## {name}\n", f"{model['description']}\n"]
        keys = model["properties"]
        if name != _PLAINEST_ELEMENT and "anchor" in keys and "stack" in keys:
            shared = definitions[_PLAINEST_ELEMENT]["properties"]
            keys = {key: value for key, value in keys.items() if shared.get(key) != value}
            lines.append(f"It has the keys of a [{_PLAINEST_ELEMENT}](#panel), and these.\n")
        lines += ["| Key | Type | Default | Meaning |", "|---|---|---|---|"]
        for key, value in keys.items():
            default = "" if key in model.get("required", ()) else _default(value)
            meaning = " ".join(value.get("description", "").split())
            meaning = meaning or (
                f"Makes it {'an' if name[0] in 'AEIOU' else 'a'} {name}." if key == "kind" else ""
            )
            lines.append(
                f"| `{key}` | {_type(value, names)}{_range(value)} | {default} | {meaning} |"
            )
        lines.append("")
    return "\n".join(lines)


def _default(value: dict) -> str:
    default = value.get("default")
    if isinstance(default, dict):
        return "its defaults"
    if isinstance(default, float):
        return f"`{default:.4g}`"
    return "none" if default in (None, []) else f"`{json.dumps(default)}`"


def _type(value: dict, names: list[str]) -> str:
    if "$ref" in value:
        name = value["$ref"].rpartition("/")[2]
        if name == "JsonValue":
            return "anything"
        names += [name] * (name not in names)
        return f"[{name}](#{name.lower()})"
    if options := value.get("anyOf") or value.get("oneOf"):
        return " or ".join(_type(option, names) for option in options if option != {"type": "null"})
    if "enum" in value or "const" in value:
        return " or ".join(f"`{word}`" for word in value.get("enum") or [value["const"]])
    if "pattern" in value:
        return "`fill` or a percentage"
    if "prefixItems" in value and "anyOf" in value["prefixItems"][0]:
        return f"{len(value['prefixItems'])} of: {_type(value['prefixItems'][0], names)}"
    if "prefixItems" in value:
        return f"{len(value['prefixItems'])} {_type(value['prefixItems'][0], names)}s"
    if value.get("type") == "array":
        return f"list of {_type(value['items'], names)}"
    if value.get("type") == "object":
        return f"a mapping of names, each to {_type(value['additionalProperties'], names)}"
    words = {"string": "text", "integer": "whole number", "boolean": "true or false"}
    return words.get(value["type"], value["type"])


def _range(value: dict) -> str:
    """Of a key that is one number. It leaves out the bounds that every number has."""
    options = [item for item in value.get("anyOf", [value]) if item != {"type": "null"}]
    if len(options) != 1:
        return ""
    low, high = (options[0].get(key) for key in ("minimum", "maximum"))
    low = None if low is None or low <= -limits.NUMBER_MAX else low
    high = None if high is None or high >= limits.NUMBER_MAX else high
    if low == limits.SIZE_MIN:
        return " above 0" if high is None else f" above 0, up to {high:,g}"
    if low is None:
        return "" if high is None else f" up to {high:,g}"
    return f" from {low:,g}" + ("" if high is None else f" to {high:,g}")
