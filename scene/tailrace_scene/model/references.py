"""Keys that name something declared elsewhere.

The names are gathered from the raw document first, so that a wrong reference is reported in the
same pass as every other mistake.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ValidationInfo

from tailrace_scene.model.files import Files
from tailrace_scene.problems import unknown

DEFAULT_LAYER = "default"
VELOCITY = ".velocity"

ScriptClasses = Mapping[str, type[BaseModel]]


@dataclass(frozen=True)
class Declared:
    """The validation context. Without `scripts`, any script's name passes."""

    names: Mapping[str, list[str]]
    scripts: ScriptClasses | None
    files: Files

    @classmethod
    def of(
        cls, document: Mapping[str, object], scripts: ScriptClasses | None, files: Files
    ) -> "Declared":
        def keys(section: str) -> list[str]:
            mapping = document.get(section)
            return [str(key) for key in mapping] if isinstance(mapping, Mapping) else []

        layers = [DEFAULT_LAYER, *keys("layers")]
        names = {kind: keys(f"{kind}s") for kind in ("field", "fluid", "material", "worldspace")}
        fields = document.get("fields")
        names["fluid"] += [
            str(name).removesuffix(VELOCITY)
            for name, spec in (fields.items() if isinstance(fields, Mapping) else ())
            if isinstance(spec, Mapping) and spec.get("flow") is not None
        ]
        return cls({"layer": layers, **names}, scripts, files)


def _reference(kind: str) -> AfterValidator:
    def check(name: str, info: ValidationInfo) -> str:
        if isinstance(info.context, Declared) and name not in info.context.names[kind]:
            raise ValueError(unknown(kind, name, info.context.names[kind]))
        return name

    return AfterValidator(check)


LayerName = Annotated[str, _reference("layer")]
FieldName = Annotated[str, _reference("field")]
WorldspaceName = Annotated[str, _reference("worldspace")]
MaterialName = Annotated[str, _reference("material")]
FluidName = Annotated[str, _reference("fluid")]
