"""The scripts that an operator has registered, by name."""

import hashlib
import importlib.util
import inspect
import sys
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from types import ModuleType

from pydantic import ValidationError

from tailrace.script import Script
from tailrace_scene.model.scene import Scene
from tailrace_sim.scripting import stock

ENTRY_POINT_GROUP = "tailrace.scripts"


class ScriptsError(Exception):
    """A file of scripts cannot be used, or a scene needs a script that is missing."""


@dataclass(frozen=True)
class Registry:
    classes: dict[str, type[Script]]
    source_hashes: dict[str, str]
    """For each script, a hash of its file and of those that were registered along with it."""


def load_registry(paths: Sequence[Path] = (), shipped: Sequence[ModuleType] = ()) -> Registry:
    """Register files and folders of scripts. Theirs replace shipped ones of the same name."""
    registry = Registry({}, {})
    for module in (stock, *shipped):
        _register(registry, [module])
    for entry in sorted(
        metadata.entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name
    ):
        _own_modules.add(entry.module)
        try:
            _register(registry, [importlib.import_module(entry.module)])
        except Exception as error:
            raise ScriptsError(
                f"the installed scripts {entry.module}: {describe_failure(error)}"
            ) from None
    own: dict[str, type[Script]] = {}
    for path in paths:
        modules = [_import(file) for file in _files(path)]
        for script in _register(registry, modules):
            earlier = own.setdefault(script.__name__, script)
            if earlier is not script:
                files = f"{inspect.getfile(earlier)} and {inspect.getfile(script)}"
                raise ScriptsError(f"{files} both define a script named {script.__name__}")
    return registry


def check_scripts(scene: Scene, registry: Registry) -> None:
    """Raise ScriptsError unless a stored scene can run. A parameter that has gone is let pass."""
    for use in scene.all_scripts():
        if use.use not in registry.classes:
            raise ScriptsError(f'the script "{use.use}" is not registered; add it with --scripts')
        try:
            registry.classes[use.use].model_validate(use.params)
        except ValidationError as error:
            names = ", ".join(str(item["loc"][0]) for item in error.errors() if item["loc"])
            raise ScriptsError(
                f'the script "{use.use}" no longer takes the scene\'s {names}'
            ) from None


def describe_failure(error: BaseException) -> str:
    """The exception, after the innermost line of the author's own code that led to it."""
    text = f"{type(error).__name__}: {error}"
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        module, file = frame.f_globals.get("__name__", ""), Path(frame.f_code.co_filename)
        if module in _own_modules or module == stock.__name__:
            return f"{file.name}:{line}: {text}"
    return text


_own_modules: set[str] = set()


def _register(registry: Registry, modules: Sequence[ModuleType]) -> list[type[Script]]:
    sources = b"".join(Path(inspect.getfile(module)).read_bytes() for module in modules)
    scripts = [script for module in modules for script in _scripts_in(module)]
    for script in scripts:
        registry.classes[script.__name__] = script
        registry.source_hashes[script.__name__] = hashlib.sha256(sources).hexdigest()
    return scripts


def _scripts_in(module: ModuleType) -> Iterator[type[Script]]:
    for name, value in vars(module).items():
        is_script = isinstance(value, type) and issubclass(value, Script) and value is not Script
        if is_script and not name.startswith("_"):
            yield value


def _files(path: Path) -> list[Path]:
    if path.is_dir():
        # A game's folder usually holds its tests too, and those need packages that servers lack.
        skipped = ("test_", "conftest.", "setup.", "_", ".")
        return [file for file in sorted(path.glob("*.py")) if not file.name.startswith(skipped)]
    if path.suffix != ".py" or not path.is_file():
        raise ScriptsError(f"{path}: --scripts takes a Python file or a folder that exists")
    return [path]


def _import(file: Path) -> ModuleType:
    """Import a file under its own name, so that its neighbours can import it too."""
    file = file.resolve()
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    name = file.stem
    found = importlib.util.find_spec(name) if name.isidentifier() else None
    if found is None or found.origin != str(file):
        name = f"_scripts_{hashlib.sha256(bytes(file)).hexdigest()[:12]}"
    _own_modules.add(name)
    if name in sys.modules:
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        del sys.modules[name]
        raise ScriptsError(f"{file}: cannot be loaded: {describe_failure(error)}") from None
    return module
