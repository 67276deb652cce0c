"""Keys of screens, textures, lighting and the camera that have no effect."""

from collections.abc import Iterator

from tailrace_scene.checks.unused_keys.report import given
from tailrace_scene.core.problems import Problem
from tailrace_scene.features.match.invitation import PLACEHOLDER, text_of
from tailrace_scene.features.materials.model import ImageTexture
from tailrace_scene.features.ui.elements import Element, Image, keyed_elements
from tailrace_scene.model.scene import Scene


def unused_in_rendering(scene: Scene) -> Iterator[Problem]:
    for section, textures in ("textures", scene.textures), ("effects", scene.effects):
        for name, texture in textures.items():
            if not isinstance(texture, ImageTexture) and texture.rect is not None:
                reason = "with rect, since cells gives the size"
                yield from given(texture, f"{section}.{name}", "resolution", reason)
    if (lighting := scene.lighting) is not None:
        if not lighting.occluders:
            yield from given(lighting, "lighting", "bounce penetration reach", "without occluders")
        if not lighting.glowing:
            yield from given(lighting, "lighting", "glow", "without glowing layers")
    if not scene.all_scripts():  # which may change the camera
        if not scene.camera.aperture:
            yield from given(scene.camera, "camera", "focus", "without an aperture")
        if scene.camera.fit == "height":
            yield from given(scene.camera, "camera", "aspect", "unless fit is contain or cover")
    for index, screen in enumerate(scene.screens):
        for key, element, parent in keyed_elements(screen.elements, f"screens[{index}].elements"):
            yield from _element(key, element, parent)
            if not scene.join_code and (found := PLACEHOLDER.search(text_of(element))):
                words = f"shows {found[0]} as it is, since the scene lacks join_code: true"
                yield Problem(f"{key}.text", words)


def _element(key: str, element: Element, parent: Element | None) -> Iterator[Problem]:
    if parent is not None and parent.stack is not None:
        yield from given(element, key, "anchor", "in a stack, which places its children")
    if not element.children:
        yield from given(element, key, "stack", "without children")
    if not element.border_width:
        yield from given(element, key, "border_color", "without a border_width")
    if isinstance(element, Image):
        if any(element.slice):
            yield from given(element, key, "fit", "with slice, which stretches the middle")
        else:
            yield from given(element, key, "slice_scale", "without slice")
