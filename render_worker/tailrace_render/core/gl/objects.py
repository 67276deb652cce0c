"""The owner of OpenGL objects. moderngl frees nothing unless it is told to."""

import contextlib
import math
import re
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

import moderngl
import numpy as np

from tailrace_render.core.gl import native
from tailrace_render.core.gl.flat_uniforms import GIVEN, with_flat_uniforms
from tailrace_render.core.projection import Area, shared_area
from tailrace_runtime.arrays import Array
from tailrace_scene.core.slow_steps import before_slow_step
from tailrace_scene.core.view import Affine

Blend = Literal[
    "none", "premultiplied", "additive", "multiply", "min", "brighten", "cover", "blacken"
]
"""brighten adds only colour, cover adds only alpha, and blacken lays black over."""

PACKAGE = Path(__file__).parents[2]

_TEXTURE_BYTES_KEPT_MAX = 160 * 1024 * 1024  # not counting `Surface.texels`, which may double it
_SHADERS_KEPT_MAX = 256
_LINK_S, _PROGRAM_CHARACTER_S = 0.03, 5e-6  # to compile a shader, and for a material's code
_TEXTURE_BYTE_S = 1.5e-9  # to fill a new one for the first time
_OVER = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
_FACTORS: dict[str, Any] = {
    "additive": (moderngl.ONE, moderngl.ONE),
    "multiply": (moderngl.DST_COLOR, moderngl.ONE_MINUS_SRC_ALPHA, moderngl.ZERO, moderngl.ONE),
    "brighten": (moderngl.ONE, moderngl.ONE, moderngl.ZERO, moderngl.ONE),
    "cover": (moderngl.ZERO, moderngl.ONE, moderngl.ONE, moderngl.ONE),
    "blacken": (moderngl.ZERO, moderngl.ONE_MINUS_SRC_ALPHA, *_OVER),
}
_COUNTING = "#version 330 core\nout vec4 result;\nvoid main() { result = vec4(1.0 / 255.0); }"
_INCLUDE = re.compile(r'^#include "(.+)"$', re.MULTILINE)


class Surface:
    """A texture that can also be drawn into. `content` says what it holds, to whoever filled it."""

    def __init__(self, context: moderngl.Context, size: tuple[int, ...], channels: int, dtype: str):
        """With three sides, it is an array of textures, and cannot be drawn into."""
        make: Any = context.texture if len(size) == 2 else context.texture_array
        self.texture: moderngl.Texture = make(size, channels, dtype=dtype)
        self.texture.repeat_x = self.texture.repeat_y = False
        self.bytes = math.prod(size) * channels * int(dtype[1])
        self.content: Hashable = None
        self.to_uv = Affine(1, 0, 0, 1, 0, 0)
        """From the world."""
        self.texels: Array | None = None
        """Of a sheet that is blitted from: a copy, with a margin of one texel round each page."""
        self._context = context
        self._framebuffer: moderngl.Framebuffer | None = None

    @property
    def framebuffer(self) -> moderngl.Framebuffer:
        if self._framebuffer is None:
            self._framebuffer = self._context.framebuffer([self.texture])
        return self._framebuffer

    def smooth(self, is_smooth: bool) -> None:
        self.texture.filter = (moderngl.LINEAR if is_smooth else moderngl.NEAREST,) * 2

    def copy_from(self, source: "Surface", areas: Iterable[Area]) -> None:
        """Of the same size and format."""
        for area in areas:
            native.copy_texels(source.texture.glo, self.texture.glo, area)

    @contextlib.contextmanager
    def within(self, area: Area) -> Iterator[None]:
        """Puts it in use, and confines drawing to where an area meets its present scissor."""
        framebuffer = self.framebuffer
        framebuffer.use()
        x, y, width, height = outer = framebuffer.scissor
        x0, y0, x1, y1 = shared_area(area, (x, y, x + width, y + height))
        framebuffer.scissor = x0, y0, max(x1 - x0, 0), max(y1 - y0, 0)
        try:
            yield
        finally:
            framebuffer.scissor = outer

    def read(self) -> Array:
        """(rows, columns, channels), in OpenGL's order of rows."""
        texture, values = self.texture, self._empty()
        self.framebuffer.read_into(values, components=texture.components, dtype=texture.dtype)
        return values

    @contextlib.contextmanager
    def reading(self) -> Iterator[Callable[[], Array]]:
        """Starts a `read` that a GPU does in its own time. What it gives waits for the values."""
        texture, values = self.texture, self._empty()
        buffer = self._context.buffer(reserve=values.nbytes, dynamic=True)

        def finish() -> Array:
            buffer.read_into(values)
            return values

        try:
            self.framebuffer.read_into(buffer, components=texture.components, dtype=texture.dtype)
            native.flush()  # or the driver may hold the whole frame back until `finish` asks
            yield finish
        finally:
            buffer.release()

    def release(self) -> None:
        if self._framebuffer is not None:
            self._framebuffer.release()
        self.texture.release()
        self.content = None

    def _empty(self) -> Array:
        texture = self.texture
        dtype = np.uint8 if texture.dtype == "f1" else texture.dtype
        return np.empty((texture.height, texture.width, texture.components), dtype)


class Shader:
    """A program that draws a quad for each instance."""

    def __init__(self, gl: "Gl", file: Path, layout: str, defines: str, program: str) -> None:
        source = _INCLUDE.sub(lambda match: _included(file, match[1]), file.read_text())
        source = source.replace("#pragma program", program)
        self._vertex, self._fragment = (
            f"#version 330 core\n#define {stage}\n{defines}\n{source}"
            for stage in ("VERTEX", "FRAGMENT")
        )
        self._gl, self._layout = gl, layout
        self._link_s = _LINK_S + _PROGRAM_CHARACTER_S * len(program)
        self._values: dict[tuple[bool, str], object] = {}
        self._instances = gl.context.buffer(reserve=4, dynamic=True)
        self._linked: dict[bool, moderngl.VertexArray] = {}  # by whether it only counts

    def draw(self, instances: Array | int, **uniforms: Any) -> None:
        """A shader with no attributes takes only their number."""
        vertices = self._linked.get(self._gl.is_counting) or self._link()
        for name, value in uniforms.items():
            if self._values.get(key := (self._gl.is_counting, name)) != value:
                self._values[key] = value
                _assign(vertices.program.get(name, None), value)
                _assign(vertices.program.get(GIVEN + name, None), value)
        if not isinstance(instances, int):
            data = np.ascontiguousarray(instances, np.float32)
            self._instances.orphan(data.nbytes)
            self._instances.write(data)
            instances = len(data)
        self._gl.draws += 1
        vertices.render(moderngl.TRIANGLE_STRIP, vertices=4, instances=instances)

    def release(self) -> None:
        for vertices in self._linked.values():
            program = vertices.program
            vertices.release()
            program.release()
        self._instances.release()

    def _link(self) -> moderngl.VertexArray:
        before_slow_step(self._link_s)
        context, is_counting = self._gl.context, self._gl.is_counting
        stages = self._vertex, _COUNTING if is_counting else self._fragment
        if self._gl.flattens_uniforms:
            stages = with_flat_uniforms(*stages)
        program = context.program(*stages)
        formats, names = [], []
        for attribute in self._layout.split():
            name, count = attribute.split(":")
            used = program.get(name, None) is not None
            formats.append(f"{count}f" if used else f"{count}x4")
            names += [name] * used
        content = [(self._instances, " ".join(formats) + "/i", *names)] if names else []
        self._linked[is_counting] = context.vertex_array(program, content)
        return self._linked[is_counting]


def _included(file: Path, name: str) -> str:
    """A name that starts with a slash is from the package's top, and any other from the file."""
    return (PACKAGE / name[1:] if name.startswith("/") else file.parent / name).read_text()


def _assign(uniform: object, value: Any) -> None:
    if isinstance(uniform, moderngl.Uniform):  # the compiler drops what nothing reads
        if isinstance(value, list):  # and so may shorten an array
            value = value[: uniform.array_length] if uniform.array_length > 1 else value[0]
        uniform.value = value


class Gl:
    """Hands out shaders and surfaces, and keeps the surfaces most recently used."""

    def __init__(self, context: moderngl.Context, *, is_software: bool) -> None:
        self.context = context
        self.flattens_uniforms = self.blits = is_software
        self.blending: Blend = "none"
        self._shaders: OrderedDict[tuple[Path, str, str], Shader] = OrderedDict()
        self._surfaces: OrderedDict[Hashable, Surface] = OrderedDict()
        self.draws = 0
        self.is_counting = False
        """While it is, every draw adds 1 to the red of each pixel that it fills."""

    @property
    def count(self) -> int:
        """Of the shaders and surfaces that it holds."""
        return len(self._shaders) + len(self._surfaces)

    def shader(self, file: Path, layout: str, *defines: str, program: str = "") -> Shader:
        """`layout` names the float attributes of an instance and their sizes, as in "rect:4"."""
        lines = "\n".join(f"#define {name}" for name in defines)
        key = file, lines, program
        if key not in self._shaders:
            self._shaders[key] = Shader(self, file, layout, lines, program)
        self._shaders.move_to_end(key)
        return self._shaders[key]

    def surface(self, name: Hashable, size: tuple[int, ...], channels: int, dtype: str) -> Surface:
        """It is valid until the next `trim`."""
        key = name, size, channels, dtype
        if key not in self._surfaces:
            if len(size) == 2:  # a sheet's pages are filled a picture at a time
                before_slow_step(_TEXTURE_BYTE_S * math.prod(size) * channels * int(dtype[1]))
            self._surfaces[key] = Surface(self.context, size, channels, dtype)
        self._surfaces.move_to_end(key)
        return self._surfaces[key]

    def discard(self, name: Hashable, surface: Surface) -> None:
        """Frees a surface without waiting for `trim`."""
        texture = surface.texture
        self._surfaces.pop((name, texture.size, texture.components, texture.dtype)).release()

    def blend(self, blend: Blend) -> None:
        self.blending = blend = "additive" if self.is_counting else blend
        self.context.enable_only(0 if blend == "none" else moderngl.BLEND)
        equation = moderngl.MIN if blend == "min" else moderngl.FUNC_ADD
        self.context.blend_equation = equation, equation
        self.context.blend_func = _FACTORS.get(blend, _OVER)

    def trim(self) -> None:
        """Call between frames."""
        while len(self._shaders) > _SHADERS_KEPT_MAX:
            self._shaders.popitem(last=False)[1].release()
        kept = sum(surface.bytes for surface in self._surfaces.values())
        while kept > _TEXTURE_BYTES_KEPT_MAX or len(self._surfaces) > 256:
            _, surface = self._surfaces.popitem(last=False)
            kept -= surface.bytes
            surface.release()

    def release(self) -> None:
        for surface in self._surfaces.values():
            surface.release()
        for shader in self._shaders.values():
            shader.release()
        self.context.release()
