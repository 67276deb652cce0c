"""From a request for a preview to its cache key, and to the job that makes it."""

import asyncio
import hashlib
import json
import math
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from tailrace.contract.errors import InvalidArgument, ResourceExhausted
from tailrace.contract.preview_wire import preview_spec_from_wire
from tailrace.contract.tokens import Grant
from tailrace.internal import preview_simulation_pb2
from tailrace.v1 import preview_pb2
from tailrace_engine.features.scripting.registry import ScriptsError, check_scripts
from tailrace_runtime.build import build_id
from tailrace_runtime.sections.viewing import ChangesSection
from tailrace_runtime.serving.keyring import ANYONE
from tailrace_runtime.serving.tracing import traceparent
from tailrace_scene.checks.expressions import checked
from tailrace_scene.core import limits
from tailrace_scene.core.files.images import image_size
from tailrace_scene.core.files.keys import Contents, check_image, content_id, file_ids_in
from tailrace_scene.model.scene import Scene
from tailrace_scene.preview_spec import PreviewSpec
from tailrace_scene.readers.bundle import Bundle, unpack_bundle
from tailrace_sim.history.fingerprint import fingerprint_of_all, scripts_id
from tailrace_sim.history.records import META
from tailrace_sim.hosting.admission import check_cost
from tailrace_sim.previews.plan import PreviewPlan, PreviewSpecError
from tailrace_sim.sessions.server_context import ServerContext

_IMAGES_MAX = 8
_IMAGE_PIXELS_MAX = 4096 * 4096  # of them all
_PIXEL_S = 30e-9  # to draw and encode, in software


@dataclass
class ResolvedRequest:
    """A preview request whose settings are parsed, and whose scene is known by its hash."""

    server_context: ServerContext
    request: preview_pb2.PreviewRequest
    spec: PreviewSpec
    content: str
    """The hash of its scene."""
    name: str = ""
    """Its scene's, if that is a stored one."""
    is_shared: bool = True
    has_owner: bool = False
    """These two are of its scene and its template together."""
    _card_parts: tuple[Scene | None, Contents] | None = None
    """Its template and its images, once they have been read."""

    @classmethod
    async def of_job(
        cls, server_context: ServerContext, request: preview_pb2.PreviewRequest
    ) -> Self:
        """From a job's request, which names a stored scene by its revision."""
        if request.HasField("scene"):
            return cls(server_context, request, preview_spec_from_wire(request), request.scene)
        return await cls._of_source(server_context, request, ANYONE)

    @classmethod
    async def read(
        cls, server_context: ServerContext, request: preview_pb2.PreviewRequest, reader: Grant
    ) -> Self:
        """From a client's request. Raises InvalidArgument if it is wrong."""
        scenes = server_context.scenes.store
        resolved = await cls._of_source(server_context, request, reader)
        await scenes.assets.check_readable(resolved._image_ids(), reader)
        if not request.template:
            return resolved
        template = await scenes.describe(request.template, reader)
        return replace(
            resolved,
            spec=replace(resolved.spec, template=template.summary.revision),
            is_shared=resolved.is_shared and template.is_shared,
            has_owner=resolved.has_owner or bool(template.summary.owner),
        )

    @classmethod
    async def _of_source(
        cls, server_context: ServerContext, request: preview_pb2.PreviewRequest, reader: Grant
    ) -> Self:
        spec, scenes = preview_spec_from_wire(request), server_context.scenes.store
        match request.WhichOneof("source"):
            case "scene":
                stored = await scenes.describe(request.scene, reader)
                found = stored.summary.revision, stored.summary.name, stored.is_shared
                return cls(server_context, request, spec, *found, bool(stored.summary.owner))
            case "json":
                if len(document := request.json.encode()) > limits.PREVIEW_JSON_BYTES_MAX:
                    raise InvalidArgument("json has at most 512 KiB; send a bundle with PutAsset")
                await scenes.assets.check_readable(file_ids_in(document), reader)
                content = content_id(document)
            case "bundle_asset_id":
                await scenes.assets.check_readable([request.bundle_asset_id], reader)
                content = f"bundle {request.bundle_asset_id}"  # never taken for a revision
            case "session_id":
                if spec.tick or spec.seed or spec.is_clip:
                    raise InvalidArgument("a session is shown as it is now: no tick, seed or clip")
                entry = await server_context.store.entry(request.session_id)
                content = META.read(entry.meta).scene.revision
            case _:
                raise InvalidArgument("give a scene, json, a bundle_asset_id or a session_id")
        return cls(server_context, request, spec, content)

    @property
    def is_cacheable(self) -> bool:
        """Whether the same request always gives the same result. A session's picture does not."""
        return not self.request.HasField("session_id")

    @property
    def owner(self) -> str:
        """What the cache files it under, so that it goes when its scene is deleted."""
        return f"scene {self.name}" if self.name else self.content

    def key(self) -> str:
        if not self.is_cacheable:
            return secrets.token_hex(16)
        return self._hash(self.spec.canonical())

    async def scene(self) -> Scene:
        request, stored = self.request, self.server_context.scenes.store

        async def fetch() -> Bundle:
            if request.HasField("json"):
                return await stored.with_files(request.json.encode())
            if request.HasField("bundle_asset_id"):
                packed = await stored.assets.get(request.bundle_asset_id)
                return await asyncio.to_thread(unpack_bundle, packed)
            return await stored.bundle(self.content)

        is_sent = request.HasField("json") or request.HasField("bundle_asset_id")
        return await self.server_context.scenes.read(self.content, fetch, is_stored=not is_sent)

    async def plan(self, scene: Scene) -> PreviewPlan:
        self._card_parts = self._card_parts or await self._read_card_parts()
        try:
            check_scripts(scene, self.server_context.registry)
            plan = PreviewPlan.of(scene, self.spec, *self._card_parts)
        except (ScriptsError, PreviewSpecError) as error:
            raise InvalidArgument(str(error)) from None
        if plan.entities and not self.is_cacheable:
            raise InvalidArgument("a picture of a session cannot change its entities")
        return plan

    async def job(self, cache_bytes: int) -> preview_simulation_pb2.Job:
        """The job for the queue. Raises if the preview is wrong, or would cost too much."""
        scene = await self.scene()
        plan = await self.plan(scene)
        self._check_cost(scene, plan.ticks)
        card = plan.card and (self.spec.template, self.spec.hud, plan.card.images)
        world = self._hash(json.dumps([self.spec.seed, plan.entities, card], sort_keys=True))
        job = preview_simulation_pb2.Job(
            request=self.request,
            world=world,
            tick_hz=scene.tick_hz,
            build=build_id(),
            scripts=scripts_id(self.server_context.registry),
            cache_bytes=cache_bytes if self.is_cacheable else 0,
        )
        if plan.changes.elements or plan.changes.screens:
            job.changes = ChangesSection.of(plan.changes).document.tobytes()
        del job.request.known_etags[:]
        job.request.template, job.traceparent = self.spec.template or "", traceparent()
        if self.request.HasField("scene"):
            job.request.scene = self.content
        return job

    async def _read_card_parts(self) -> tuple[Scene | None, Contents]:
        scenes, revision = self.server_context.scenes, self.spec.template
        images = {key: await scenes.store.assets.get(key) for key in self._image_ids()}
        checked_images = await asyncio.to_thread(_checked_images, images) if images else {}
        return await scenes.get(revision) if revision else None, checked_images

    def _image_ids(self) -> list[str]:
        given = (
            keys.get("image") for keys in self.spec.overrides.values() if isinstance(keys, dict)
        )
        if len(found := file_ids_in(json.dumps(list(given)).encode())) > _IMAGES_MAX:
            raise InvalidArgument(f"overrides: a preview takes at most {_IMAGES_MAX} images")
        return found

    def _hash(self, settings: str) -> str:
        parts = build_id(), fingerprint_of_all(self.server_context.registry), self.content, settings
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:32]

    def _check_cost(self, scene: Scene, ticks: Sequence[int]) -> None:
        spec, settings = self.spec, self.server_context.settings
        cost = check_cost(scene, settings)
        size = checked(scene).fields[spec.field].cells if spec.field else spec.viewport.frame_size
        pixels = len(ticks) * math.prod(size)
        work_s = cost.load_s + ticks[-1] * cost.tick_s + pixels * _PIXEL_S
        if work_s > settings.preview_max_s:
            raise ResourceExhausted(
                f"the preview would take about {work_s:.3g} s, for {pixels:,} pixels and "
                f"{ticks[-1]:,} ticks at {cost}; the limit is {settings.preview_max_s:g} s"
            )


def _checked_images(images: Contents) -> Contents:
    pixels, kept = 0, {}
    for key, content in images.items():
        try:
            kept[key] = check_image(content)
        except ValueError as error:
            raise InvalidArgument(f"overrides: an image {error}") from None
        if (pixels := pixels + math.prod(image_size(content))) > _IMAGE_PIXELS_MAX:
            raise InvalidArgument(f"overrides: the images have over {_IMAGE_PIXELS_MAX:,} pixels")
    return kept
