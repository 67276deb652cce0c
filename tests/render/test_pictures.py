import io
import math
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from tailrace import Viewport
from tailrace.testing import assert_matches_golden
from tailrace_cli.sources import EXAMPLES
from tailrace_render.encoding.encoders import H264Stream, encode_jpeg
from tailrace_render.renderer import Renderer
from tailrace_scene.core.view import ViewSpec
from tests.worlds import box, circle, example_world, handle, make_world, run, started

CAMERA = {"height": 2}
VIEW = Viewport(200, 200)  # 100 pixels to the unit
GRID = {"cells": [20, 20], "rect": [-1, -1, 1, 1]}


def picture(renderer, *entities, **keys):
    return renderer.draw(
        make_world(*entities, **{"camera": CAMERA, **keys}).snapshot(), ViewSpec(VIEW)
    )


def test_opaque_colours_arrive_unchanged_and_up_is_up(renderer):
    pixels = picture(
        renderer,
        {"position": [0, 0.5], "color": "#fe8801", "shape": circle(0.2)},
        background="#0b1620",
    )
    assert pixels[50, 100].tolist() == [0xFE, 0x88, 0x01, 255]
    assert pixels[150, 100].tolist() == [0x0B, 0x16, 0x20, 255]


def test_blending_is_in_srgb(renderer):
    pixels = picture(
        renderer, {"color": "rgb(255 0 0 / 50%)", "shape": circle(1)}, background="blue"
    )
    assert pixels[100, 100].tolist() == pytest.approx([128, 0, 127, 255], abs=1)


def test_a_transparent_picture_has_straight_alpha(renderer):
    pixels = picture(
        renderer, {"color": "#c8643208", "shape": circle(0.5)}, background="transparent"
    )
    assert pixels[100, 100].tolist() == [0xC8, 0x64, 0x32, 8]
    assert pixels[0, 0, 3] == 0


@pytest.mark.parametrize(
    ("entity", "area"),
    [
        ({"shape": circle(0.333)}, math.pi * 0.333**2),
        ({"shape": box(0.9, 0.41), "rotation_deg": 25}, 0.9 * 0.41),
        ({"shape": box(1, 0.5, 0.2)}, 0.5 - (4 - math.pi) * 0.04),
        ({"shape": {"kind": "capsule", "size": [0.3, 1]}}, 0.3 * 0.7 + math.pi * 0.15**2),
        ({"shape": circle(0.3), "scale": [2.5, -0.6], "rotation_deg": 40}, math.pi * 0.09 * 1.5),
    ],
)
def test_antialiased_coverage_adds_up_to_the_shapes_area(renderer, entity, area):
    coverage = picture(renderer, entity, background="black")[..., 0] / 255
    assert coverage.sum() / 100**2 == pytest.approx(area, rel=0.003)
    assert ((coverage > 0.1) & (coverage < 0.9)).sum() > 40


def test_a_line_thinner_than_a_pixel_is_as_faint_as_it_is_thin(renderer):
    coverage = (
        picture(renderer, {"shape": box(1.5, 0.002), "rotation_deg": 10}, background="black")[
            ..., 0
        ]
        / 255
    )
    assert coverage.sum() / 100**2 == pytest.approx(1.5 * 0.002, rel=0.1)


def test_sort_order_adds_down_the_tree_and_ties_go_by_the_file(renderer):
    def disc(color, **keys):
        return {"color": color, "shape": circle(0.5), **keys}

    def front(*entities):
        return picture(renderer, *entities)[100, 100, :3].tolist()

    assert front(disc("red"), disc("blue")) == [0, 0, 255]
    assert front(disc("red", body={}), disc("lime", scale=[2, 1]), disc("blue")) == [0, 0, 255]
    assert front({"sort_order": 2, "children": [disc("red", sort_order=-1)]}, disc("blue")) == [
        255,
        0,
        0,
    ]


def test_dye_is_drawn_where_it_is_and_in_its_place_in_the_order(renderer):
    under = {"sort_order": -2, "color": "blue", "shape": box(2, 2)}
    over = {"position": [0.5, 0.5], "color": "lime", "shape": circle(0.05)}
    fluid = {**GRID, "draw": {"color": "transparent"}}
    world = make_world(under, over, camera=CAMERA, fluids={"water": fluid})
    handle(world).fluid().splat((0.5, 0.5), 0.45, color="red")
    pixels = renderer.draw(world.snapshot(), ViewSpec(VIEW))
    assert pixels[50, 150, :3].tolist() == [0, 255, 0]
    assert pixels[50, 140, :3].tolist() == pytest.approx([255, 0, 0], abs=6)
    assert pixels[150, 50, :3].tolist() == [0, 0, 255]


def test_a_drawn_field_goes_through_its_ramp(renderer):
    draw = {"range": [0, 1], "colors": ["black", "white"]}
    field = {**GRID, "distance": {"layers": ["default"]}, "draw": draw}
    wall = {"position": [0, -5], "color": "transparent", "shape": box(20, 10)}
    column = picture(renderer, wall, fields={"f": field})[:, 100, 0]
    assert column[[24, 74, 150]].tolist() == pytest.approx([0.755 * 255, 0.255 * 255, 0], abs=1.5)


def test_a_scene_far_from_the_origin_draws_the_same(renderer):
    def at(x):
        return picture(
            renderer,
            {"position": [x, 0], "shape": circle(0.3)},
            camera={**CAMERA, "position": [x, 0]},
        )

    assert np.abs(at(0).astype(int) - at(5e7)).max() <= 1


def test_the_largest_promised_frame_is_drawn(renderer):
    world = make_world({"position": [4.9, -4.9], "color": "red", "shape": circle(0.05)})
    assert renderer.draw(world.snapshot(), ViewSpec(Viewport(4096, 4096)))[4055, 4055].tolist() == [
        255,
        0,
        0,
        255,
    ]


def quadrants(width, height):
    pixels = np.full((height, width, 4), 255, np.uint8)
    pixels[..., :3] = (200, 40, 90)
    pixels[height // 2 :, width // 2 :, :3] = (20, 180, 220)
    return pixels


def test_h264_keeps_colours_at_odd_sizes_and_restarts_on_a_resize():
    stream, decoder = H264Stream(), av.CodecContext.create("h264", "r")
    for size, expects_key in [
        ((321, 181), True),
        ((321, 181), False),
        ((64, 97), True),
        ((1, 1), True),
    ]:
        source = quadrants(*size)
        data, is_key = stream.encode(source)
        (frame,) = decoder.decode(av.Packet(data))  # at once, with nothing held back
        decoded = frame.to_ndarray(format="rgb24", src_colorspace="ITU709")
        assert is_key == expects_key
        assert decoded.shape[:2] == (size[1] + size[1] % 2, size[0] + size[0] % 2)
        for y, x in (0, 0), (size[1] - 1, size[0] - 1):
            assert decoded[y, x].tolist() == pytest.approx(source[y, x, :3].tolist(), abs=4)


def test_jpeg_keeps_size_and_colours():
    decoded = np.array(Image.open(io.BytesIO(encode_jpeg(quadrants(321, 181)))))
    assert decoded.shape == (181, 321, 3)
    assert decoded[170, 300].tolist() == pytest.approx([20, 180, 220], abs=4)


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_looks_as_it_should(renderer, name):
    world = example_world(name)
    world.start()
    pixels = renderer.draw(run(world, 10).snapshot(), ViewSpec(Viewport(320, 200)))
    assert_matches_golden(
        pixels, Path(__file__).with_name("goldens") / f"{name}.png", tolerance=6, share=0.005
    )


def test_pixel_art_is_the_same_whatever_was_drawn_before_it():
    arena, castle = (started(example_world(name)).snapshot() for name in ("arena", "castle"))
    view, pictures = ViewSpec(Viewport(320, 200)), []  # where pixels are centred on texels' edges
    for snapshots in [castle], [arena, castle]:
        renderer = Renderer()
        pictures.append([renderer.draw(snapshot, view) for snapshot in snapshots][-1])
        renderer.release()
    assert (pictures[0] == pictures[1]).all()
