"""Stored scenes, parsed."""

import asyncio
from collections import OrderedDict

from tailrace_runtime.store.scenes import Scenes, SceneSummary
from tailrace_scene.bundle import content_id, scene_document
from tailrace_scene.model.scene import Scene
from tailrace_scene.readers.json_data import read_json
from tailrace_scene.readers.validate import validate_scene

_DOCUMENT_BYTES_KEPT_MAX = 4 * 1024 * 1024  # a model is some twenty times its document's size


def summarize(scene: Scene) -> tuple[SceneSummary, bytes]:
    """With its document."""
    document = scene_document(scene)
    return SceneSummary(scene.name, content_id(document), scene.tick_hz, scene.players), document


class SceneCache:
    def __init__(self, scenes: Scenes) -> None:
        self.store = scenes
        self._parsed: OrderedDict[str, tuple[Scene, int]] = OrderedDict()

    async def get(self, revision: str) -> Scene:
        if revision not in self._parsed:
            document = await self.store.asset(revision)
            scene = await asyncio.to_thread(lambda: validate_scene(read_json(document)))
            self._parsed[revision] = scene, len(document) + 1024
        self._parsed.move_to_end(revision)
        while len(self._parsed) > 1 and self._bytes() > _DOCUMENT_BYTES_KEPT_MAX:
            self._parsed.popitem(last=False)
        return self._parsed[revision][0]

    def _bytes(self) -> int:
        return sum(size for _, size in self._parsed.values())
