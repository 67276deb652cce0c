"""A worker's link, when one of its draws has much text to typeset."""

import asyncio

from tailrace import Viewport
from tailrace.contract.wire import viewport_to_wire
from tailrace.internal.render_pb2 import Draw, LinkRequest, SnapshotChunk
from tailrace.v1.view_pb2 import ENCODING_RAW
from tailrace_render.serving.children.pool import Children
from tailrace_render.serving.frame_scheduler import FrameScheduler
from tailrace_render.serving.links import _Link
from tailrace_scene.core.view import ViewSpec
from tests.features.ui.hud_gallery import at, scene_of, snapshot_of

VIEWPORT = Viewport(200, 200)


def labels(*texts):
    return snapshot_of(scene_of(*(at(0, 0, 200, 200, "text", text=text) for text in texts)))


def test_a_later_draw_overtakes_one_of_long_texts_which_outlives_its_world(renderer):
    snapshots = labels(*(f"{n}" + "bя" * 2000 for n in range(4))), labels("Quick")
    link, answers = _Link(renderer, FrameScheduler(), Children(0, 30)), {}

    async def exchange():
        answered = asyncio.Event()

        async def requests():
            viewport = viewport_to_wire(VIEWPORT)
            for number, snapshot in enumerate(snapshots, 1):
                yield LinkRequest(snapshot=SnapshotChunk(world="w", chunk=snapshot.pack({})))
                draw = Draw(id=number, world="w", stream=number, encoding=ENCODING_RAW)
                draw.viewport.CopyFrom(viewport)
                yield LinkRequest(draw=draw)
                yield LinkRequest(forget_world="w")
                yield LinkRequest(forget_stream=number)
            await answered.wait()

        async for response in link.answers(requests()):
            answers[response.draw_id] = response.chunk
            if len(answers) == len(snapshots):
                answered.set()

    asyncio.run(exchange())
    assert list(answers) == [2, 1]
    assert answers[1] == renderer.draw(snapshots[0], ViewSpec(VIEWPORT)).tobytes()
    assert not link.streams
