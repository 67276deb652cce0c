"""A cache of parsed scenes, in front of the scenes that are stored in Redis."""

import asyncio
import weakref
from collections.abc import Awaitable, Callable

from cachetools import LRUCache

from tailrace.contract.errors import wrong_scene
from tailrace_runtime.store.scenes import SceneStore, SceneSummary
from tailrace_scene.core.problems import SceneError
from tailrace_scene.cost import cost_of
from tailrace_scene.model.scene import Scene
from tailrace_scene.readers.bundle import Bundle

_MODEL_GROWTH = 20  # a model is some twenty times its document's size
_BYTES_KEPT_MAX = 80 * 1024 * 1024


def summarize(scene: Scene) -> tuple[SceneSummary, Bundle]:
    bundle = Bundle.of(scene)
    name = f"{scene.owner}/{scene.name}" if scene.owner else scene.name
    has_controllers = any(screen.device == "controller" for screen in scene.screens)
    facts = scene.tick_hz, scene.players, scene.description, has_controllers
    return SceneSummary(name, bundle.revision, *facts), bundle


class SceneCache:
    """Parses each scene once, off the event loop, and keeps those that were used last."""

    def __init__(self, scenes: SceneStore) -> None:
        self.store = scenes
        self._parsed = LRUCache[str, tuple[Scene, int]](_BYTES_KEPT_MAX, lambda item: item[1])
        self._reading = weakref.WeakValueDictionary[str, asyncio.Lock]()

    def __contains__(self, content_id: str) -> bool:
        return content_id in self._parsed

    async def get(self, revision: str) -> Scene:
        return await self.read(revision, lambda: self.store.bundle(revision), is_stored=True)

    async def read(
        self, content_id: str, fetch: Callable[[], Awaitable[Bundle]], *, is_stored: bool = False
    ) -> Scene:
        """A scene that need not be a stored one, under the hash of what `fetch` reads."""
        async with self._reading.setdefault(content_id, asyncio.Lock()):
            if content_id in self._parsed:
                return self._parsed[content_id][0]
            try:
                bundle = await fetch()
                scene = await asyncio.to_thread(_parse, bundle, is_stored)
            except SceneError as error:
                raise wrong_scene(error) from None
            size = _MODEL_GROWTH * (len(bundle.document) + 1024)
            size += sum(map(len, bundle.files.values()))
            self._parsed[content_id] = scene, min(size, _BYTES_KEPT_MAX)
            return scene


def _parse(bundle: Bundle, is_stored: bool) -> Scene:
    scene = bundle.scene(is_stored=is_stored)
    cost_of(scene)  # a walk of every entity, which is better done here than on the event loop
    return scene
