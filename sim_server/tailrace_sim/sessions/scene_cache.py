"""Stored scenes, parsed."""

import asyncio
from collections import OrderedDict

from tailrace_runtime.store.scenes import Scenes, SceneSummary
from tailrace_scene.bundle import Bundle
from tailrace_scene.model.scene import Scene

_MODEL_GROWTH = 20  # a model is some twenty times its document's size
_BYTES_KEPT_MAX = 80 * 1024 * 1024


def summarize(scene: Scene) -> tuple[SceneSummary, Bundle]:
    bundle = Bundle.of(scene)
    return SceneSummary(scene.name, bundle.revision, scene.tick_hz, scene.players), bundle


class SceneCache:
    def __init__(self, scenes: Scenes) -> None:
        self.store = scenes
        self._parsed: OrderedDict[str, tuple[Scene, int]] = OrderedDict()

    async def get(self, revision: str) -> Scene:
        if revision not in self._parsed:
            bundle = await self.store.bundle(revision)
            size = _MODEL_GROWTH * (len(bundle.document) + 1024) + sum(
                map(len, bundle.files.values())
            )
            self._parsed[revision] = await asyncio.to_thread(bundle.scene), size
        self._parsed.move_to_end(revision)
        while len(self._parsed) > 1 and self._bytes() > _BYTES_KEPT_MAX:
            self._parsed.popitem(last=False)
        return self._parsed[revision][0]

    def _bytes(self) -> int:
        return sum(size for _, size in self._parsed.values())
