"""An element's text as a part."""

from tailrace_scene.core.color import rgba
from tailrace_scene.core.files.keys import font_ids
from tailrace_scene.features.text.typesetting.assets import BOLD, REGULAR, Assets
from tailrace_scene.features.text.typesetting.typeset import Setting, typeset
from tailrace_scene.features.ui.elements import Input, Worded
from tailrace_scene.features.ui.layout.placed import Placed
from tailrace_scene.features.ui.paint.parts import Words

_PLACEHOLDER_OPACITY = 0.5


def setting_of(spec: Worded, assets: Assets) -> Setting:
    own = *font_ids(spec.font), *assets.font_ids, BOLD if spec.bold else REGULAR
    return Setting(
        tuple(dict.fromkeys(own)),
        spec.font_size,
        spec.line_height,
        spec.align,
        spec.vertical_align,
        spec.overflow == "wrap",
    )


def word_parts(element: Placed, spec: Worded, assets: Assets) -> list[Words]:
    text, (red, green, blue, alpha) = element.text, rgba(element.color)
    if isinstance(spec, Input) and not text:
        text, alpha = spec.placeholder, alpha * _PLACEHOLDER_OPACITY
    if not text:
        return []
    made = typeset(text, element.inner, setting_of(spec, assets), assets)
    return [Words(made, (red, green, blue, alpha))]
