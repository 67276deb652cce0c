"""The reference pages of the script API, its events, the SDK and the test kit."""

import importlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from public_api import Attribute, Class, Function, constructor, read

_SIGNATURE_WIDTH_MAX = 88
_CONSTRUCTED = ("Viewport", "PreviewRequest")  # the only classes that programs make themselves
_OPERATORS = {
    "__getitem__": "{owner}[{0}]",
    "__setitem__": "{owner}[{0}] = {1}",
    "__iter__": "for item in {owner}",
    "__len__": "len({owner})",
}
_GENERATED = "<!-- Written by `make generate` from the source's docstrings. Edit those. -->"

# Aliases that signatures use, and that a reader cannot look up under a public name.
_TYPES = {
    "ArrayLike": "A NumPy array, or nested lists of numbers",
    "Color": 'A CSS colour such as `"orange"`, or `(red, green, blue)` with an optional alpha, '
    "each from 0 to 1",
    "FilePath": "A `str` or a `pathlib.Path`",
    "HasId": "A session, or anything else that has a session's `id`",
    "JsonValue": "`None`, a `bool`, a number, a `str`, or lists and dicts of those",
    "Keys": "A dict of keys, as in a [scene file](scene.md)",
    "Point": "`(x, y)`",
    "ScreenRect": "`(x, y, width, height)`, in CSS pixels from the view's top-left",
    "Source": "A `Scene` or its name, a scene file, a scene as a dict, or a `Session`",
}


@dataclass(frozen=True)
class Page:
    file: str
    title: str
    package: str
    opening: str
    names: tuple[str, ...]
    """In the order of the page. Together, a package's pages must have all of its `__all__`."""


SCRIPT_API = Page(
    "script-api.md",
    "Script API",
    "tailrace.script",
    """\
What a scene's scripts can read and change. Import these names from `tailrace.script`.
[Scripts](../guide/scripts.md) is the guide, and [Script events](script-events.md) has what hooks
are given. Lengths are in world units, with +X right and +Y up. An attribute can be assigned unless
it is marked read-only.""",
    ("Script", "World", "Entity", "Group", "Region", "Player", "Hud", "Camera", "Game", "Field",
     "Fluid", "Params", "Audio", "Vec", "TileLayer", "FlowField", "Leaderboard", "Score"),
)  # fmt: skip
SCRIPT_EVENTS = Page(
    "script-events.md",
    "Script events",
    "tailrace.script",
    """\
What a [script's hooks](script-api.md#script) are given. Import these names from `tailrace.script`.
All are read-only.

## InputEvent

Any event that `Script.on_input` gets: {input_events}.
Later releases may add kinds, so test `event.kind` for those that you want.""",
    ("PointerEvent", "KeyEvent", "WheelEvent", "PressEvent", "SlideEvent", "StickEvent",
     "TextEvent", "ClientEvent", "Contact", "AnimationEnd", "Hit"),
)  # fmt: skip
SDK = Page(
    "sdk.md",
    "Python SDK",
    "tailrace",
    """\
Every public name of the package `tailrace`. [The Python client](../guide/python-client.md) is the
guide. The signatures are the blocking client's, and [asyncio](#asyncio) says how `tailrace.aio`
differs. Attributes are read-only.""",
    ("connect", "Client", "Session", "Viewer", "Viewport", "State", "EntityState", "Event",
     "Contact", "Sound", "Frame", "Layout", "ElementLayout", "Scene", "SessionInfo", "SessionEvent",
     "EntityDetails", "RayHit",
     "PreviewRequest", "Preview", "PreviewResult", "make_token"),
)  # fmt: skip
TEST_KIT = Page(
    "test-kit.md",
    "Test kit",
    "tailrace.testing",
    """\
Every public name of `tailrace.testing`. [Testing](../guide/testing.md) is the guide, and has the
pytest fixtures and options.""",
    ("assert_matches_golden", "cluster", "Cluster", "Process"),
)


def api_reference() -> dict[str, str]:
    """Each page's text, by its file's name."""
    _check_complete("tailrace.script", [*SCRIPT_API.names, *SCRIPT_EVENTS.names, "InputEvent"])
    _check_complete("tailrace", [*SDK.names, *_error_names()])
    _check_complete("tailrace.aio", ["connect", *_asynchronous_classes()])
    _check_complete("tailrace.testing", TEST_KIT.names)

    script_links = _links(SCRIPT_API, SCRIPT_EVENTS) | {"InputEvent": "script-events.md#inputevent"}
    script_links |= {name: f"sdk.md#{name.lower()}" for name in ("Viewport", "Layout")}
    sdk_links = _links(SDK, TEST_KIT) | dict.fromkeys(_error_names(), "sdk.md#errors")
    sdk_links["Score"] = script_links["Score"]
    inputs = importlib.import_module("tailrace.script").InputEvent.__args__
    listed = ", ".join(f"`{kind.__name__}`" for kind in inputs)
    events = replace(SCRIPT_EVENTS, opening=SCRIPT_EVENTS.opening.format(input_events=listed))
    return {
        SCRIPT_API.file: _page(SCRIPT_API, script_links),
        events.file: _page(events, script_links),
        SDK.file: _page(SDK, sdk_links, more={"Errors": _errors(), "asyncio": _asyncio()}),
        TEST_KIT.file: _page(TEST_KIT, sdk_links),
    }


def _check_complete(package: str, documented: Sequence[str]) -> None:
    if missing := set(importlib.import_module(package).__all__) - set(documented):
        raise SystemExit(f"add {', '.join(sorted(missing))} to a page in tools/api_reference.py")


def _asynchronous_classes() -> list[str]:
    return [name for name in importlib.import_module("tailrace.aio").__all__ if name != "connect"]


def _error_names() -> list[str]:
    sdk = importlib.import_module("tailrace")
    things = {name: getattr(sdk, name) for name in sdk.__all__}
    return [
        name
        for name, thing in things.items()
        if isinstance(thing, type) and issubclass(thing, sdk.Error)
    ]


def _read(package: str, name: str) -> Class | Function:
    """The blocking classes only wait for the asyncio ones, which have the signatures."""
    if package != "tailrace" or name not in _asynchronous_classes():
        return read(f"{package}.{name}")
    found = _read_class(f"tailrace.aio.{name}")
    methods = [
        replace(
            method, returns=re.sub(r"AsyncGenerator\[(\w+), None]", r"Iterator[\1]", method.returns)
        )
        for method in found.methods
    ]
    return replace(found, methods=tuple(methods))


def _read_class(path: str) -> Class:
    found = read(path)
    assert isinstance(found, Class), f"{path} is not a class"
    return found


def _anchor(thing: Class | Function) -> str:
    """A function's heading says so, or `cluster` and `Cluster` would share an anchor."""
    return thing.name.lower() + ("-function" if isinstance(thing, Function) else "")


def _links(*pages: Page) -> dict[str, str]:
    """Where each class and each of its members is described."""
    links = {}
    for page in pages:
        for name in page.names:
            thing = _read(page.package, name)
            if isinstance(thing, Class):
                links[name] = f"{page.file}#{_anchor(thing)}"
                for method in thing.methods:
                    links[f"{name}.{method.name}"] = links[name] + method.name
    return links


def _page(page: Page, links: Mapping[str, str], more: Mapping[str, str] | None = None) -> str:
    things = [_read(page.package, name) for name in page.names]
    body = [block for thing in things for block in _section(page, thing, links)]
    body += [f"## {title}\n\n{text}" for title, text in (more or {}).items()]
    contents = [f"[{thing.name}](#{_anchor(thing)})" for thing in things]
    contents += [f"[{title}](#{title.lower()})" for title in more or {}]
    used = [name for name in _TYPES if re.search(rf"\b{name}\b", "".join(body))]
    if used:
        rows = [(f"`{name}`", _TYPES[name]) for name in used]
        body += ["## Types in signatures", _table(("Type", "Is"), rows)]
    opening, *own_sections = re.split(r"\n\n(?=## )", page.opening)
    blocks = [f"# {page.title}", _GENERATED, opening, " · ".join(contents), *own_sections, *body]
    text = "\n\n".join(_linked(block, links) for block in blocks if block)
    return text.replace(f"]({page.file}#", "](#") + "\n"


def _section(page: Page, thing: Class | Function, links: Mapping[str, str]) -> Iterator[str]:
    if isinstance(thing, Function):
        yield f"## {thing.name} (function)"
        yield _signature(f"{page.package}.{thing.name}", thing.parameters, thing.returns)
        yield thing.doc
        return
    yield f"## {thing.name}"
    if thing.name in _CONSTRUCTED:
        yield _signature(thing.name, constructor(f"{page.package}.{thing.name}"), thing.name)
    yield thing.doc
    for base in thing.bases:
        if base in page.names:
            yield f"It also has all that a `{base}` has."
    if thing.attributes:
        rows = [_row(item, links, marks_read_only=page is SCRIPT_API) for item in thing.attributes]
        yield _table(("Attribute", "Type", "Meaning"), rows)
    owner = "self" if thing.name == "Script" else _snake_case(thing.name)
    for method in sorted(thing.methods, key=lambda method: method.name == "close"):
        yield from _method(thing, owner, method)


def _method(kind: Class, owner: str, method: Function) -> Iterator[str]:
    if method.name in _OPERATORS:
        names = [parameter.partition(":")[0] for parameter in method.parameters]
        yield f"### `{_OPERATORS[method.name].format(*names, owner=owner)}`"
    else:
        yield f"### {kind.name}.{method.name}"
        if owner == "self":  # a hook, which is overridden and not called
            head = f"def {method.name}(self, {', '.join(method.parameters)}) -> {method.returns}"
            yield f"```python\n{head}: ...\n```"
        else:
            yield _signature(f"{owner}.{method.name}", method.parameters, method.returns)
    yield method.doc


def _signature(name: str, parameters: Sequence[str], returns: str) -> str:
    text = f"{name}({', '.join(parameters)}) -> {returns}"
    if len(text) > _SIGNATURE_WIDTH_MAX:
        lines = "".join(f"    {parameter},\n" for parameter in parameters)
        text = f"{name}(\n{lines}) -> {returns}"
    return f"```python\n{text}\n```"


def _row(
    attribute: Attribute, links: Mapping[str, str], *, marks_read_only: bool
) -> tuple[str, ...]:
    kind = f"`{attribute.type}`"
    if known := [word for word in re.findall(r"\w+", attribute.type) if word in links]:
        kind = f"[{kind}]({links[known[0]]})"
    if marks_read_only and attribute.is_read_only:
        kind += ", read-only"
    return f"`{attribute.name}`", kind, attribute.doc


def _errors() -> str:
    sdk = importlib.import_module("tailrace")
    rows = []
    for name in _error_names():
        if name != "Error":
            error = _read_class(f"tailrace.{name}")
            more = [f"`{item.name}`: {item.doc}" for item in error.attributes]
            code = f"`{getattr(sdk, name).code.name}`"
            rows.append((f"**{name}**", code, " ".join([error.doc, *more])))
    base = _read_class("tailrace.Error")
    about = " ".join([base.doc, *(f"`{item.name}`: {item.doc}" for item in base.attributes)])
    return f"**Error**: {about}\n\n{_table(('Subclass', '`code`', 'When'), rows)}"


def _asyncio() -> str:
    rows = []
    for name in _asynchronous_classes():
        methods = _read_class(f"tailrace.aio.{name}").methods
        streams = [method for method in methods if method.returns.startswith("AsyncGenerator")]
        awaited = [method for method in methods if method.is_async and method not in streams]
        cells = [", ".join(f"`{method.name}`" for method in group) for group in (awaited, streams)]
        rows.append((f"`tailrace.aio.{name}`", *cells))
    connect = read("tailrace.aio.connect")
    assert isinstance(connect, Function)
    return "\n\n".join(
        [
            _signature("tailrace.aio.connect", connect.parameters, "tailrace.aio.Client"),
            connect.doc,
            "These classes have the attributes and methods of the blocking ones, with the same "
            "arguments.\nEach works with `async with`. Values and errors are the same classes.",
            _table(("Class", "Use with `await`", "Use with `async for`"), rows),
        ]
    )


def _linked(block: str, links: Mapping[str, str]) -> str:
    """Turn each documented name in backticks into a link."""
    if block.startswith("```"):
        return block

    def link(match: re.Match[str]) -> str:
        return f"[{match[0]}]({links[match[1]]})" if match[1] in links else match[0]

    return re.sub(r"(?<!\[)`([\w.]+)`", link, block)


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        escaped = (" ".join(cell.split()).replace("|", "\\|") for cell in cells)
        return f"| {' | '.join(escaped)} |"

    return "\n".join([line(headings), "|---" * len(headings) + "|", *map(line, rows)])


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
