"""SceneService. `proto/tailrace/v1/scene.proto` says what each call does."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping

from tailrace.contract.errors import (
    InvalidArgument,
    NotFound,
    PermissionDenied,
    ResourceExhausted,
    wrong_scene,
)
from tailrace.contract.tokens import Grant, check_owner
from tailrace.contract.wire import chunks, json_from_wire
from tailrace.v1 import scene_pb2, scene_pb2_grpc
from tailrace_engine.features.scripting.registry import refuse_faulty_scripts
from tailrace_runtime.audio.clips import clips_of
from tailrace_runtime.serving.grpc_server import Context
from tailrace_runtime.store.scenes import SceneSummary, StoredScene, no_such_name
from tailrace_scene.core import limits
from tailrace_scene.core.files.keys import file_ids_in
from tailrace_scene.core.normal_names import normal
from tailrace_scene.core.problems import SceneError
from tailrace_scene.readers.bundle import Bundle, unpack_bundle
from tailrace_scene.readers.json_data import read_json
from tailrace_scene.readers.validate import validate_scene
from tailrace_sim.hosting.admission import check_cost
from tailrace_sim.service.authorization import Authorizer
from tailrace_sim.sessions.description import describe_scene
from tailrace_sim.sessions.scene_cache import summarize
from tailrace_sim.sessions.server_context import ServerContext

log = logging.getLogger(__name__)


def page_size(asked: int) -> int:
    return min(asked or limits.PAGE_SIZE_MAX, limits.PAGE_SIZE_MAX)


class SceneService(scene_pb2_grpc.SceneServiceServicer):
    def __init__(
        self,
        server_context: ServerContext,
        authorizer: Authorizer,
        close_session: Callable[[str], Awaitable[None]],
    ) -> None:
        self._scenes, self._registry = server_context.scenes.store, server_context.registry
        self._settings, self._authorizer = server_context.settings, authorizer
        self._assets, self._close_session = self._scenes.assets, close_session

    async def PutScene(
        self, request: scene_pb2.PutSceneRequest, context: Context
    ) -> scene_pb2.PutSceneResponse:
        if request.WhichOneof("source") is None:
            raise InvalidArgument("give the scene as json, or as a bundle_asset_id")
        grant, metadata = self._authorizer.caller(context), _metadata(request.metadata_json)
        owner, name = _owner_and_name(grant, request.name)

        def check(given: Bundle) -> tuple[SceneSummary, Bundle]:
            document = read_json(given.document)
            if isinstance(document, Mapping):
                document = {**document, "owner": owner or None} | ({"name": name} if name else {})
            scene = validate_scene(document, self._registry.classes, files=given.files)
            refuse_faulty_scripts(scene, self._registry)
            clips_of(scene)
            check_cost(scene, self._settings)
            return summarize(scene)

        try:
            if request.HasField("json"):
                await self._authorizer.count_upload(grant, len(request.json))
                await self._assets.check_readable(file_ids_in(request.json.encode()), grant)
                given = await self._scenes.with_files(request.json.encode())
            else:
                await self._assets.check_readable([request.bundle_asset_id], grant)
                packed = await self._assets.get(request.bundle_asset_id)
                given = await asyncio.to_thread(unpack_bundle, packed)
            summary, bundle = await asyncio.to_thread(check, given)
        except SceneError as error:
            raise wrong_scene(error) from None
        await self._scenes.put(summary, bundle, request.bundle_asset_id)
        if metadata:
            await self._scenes.update(summary.name, None, metadata)
        size = len(bundle.document) + sum(map(len, bundle.files.values()))
        log.info("stored %s (%.12s, %d bytes)%s", summary.name, summary.revision, size, _by(grant))
        stored = await self._scenes.describe(summary.revision, grant)
        return scene_pb2.PutSceneResponse(scene=_described(stored))

    async def GetScene(
        self, request: scene_pb2.GetSceneRequest, context: Context
    ) -> scene_pb2.GetSceneResponse:
        stored = await self._scenes.describe(request.scene, self._authorizer.caller(context))
        return scene_pb2.GetSceneResponse(scene=_described(stored))

    async def UpdateScene(
        self, request: scene_pb2.UpdateSceneRequest, context: Context
    ) -> scene_pb2.UpdateSceneResponse:
        grant, metadata = self._authorizer.caller(context), _metadata(request.metadata_json)
        name = await self._managed_name(grant, request.name)
        is_shared = request.shared if request.HasField("shared") else None
        if is_shared is False and "/" not in name:
            raise InvalidArgument("a scene with no owner is for everyone; store it as OWNER/NAME")
        await self._scenes.update(name, is_shared, metadata)
        if is_shared is not None:
            log.info("%s %s%s", "shared" if is_shared else "unshared", name, _by(grant))
        return scene_pb2.UpdateSceneResponse(
            scene=_described(await self._scenes.describe(name, grant))
        )

    async def ListScenes(
        self, request: scene_pb2.ListScenesRequest, context: Context
    ) -> scene_pb2.ListScenesResponse:
        size, grant = page_size(request.page_size), self._authorizer.caller(context)
        prefix = normal(f"{request.owner}/" * bool(request.owner) + request.prefix)
        page = await self._scenes.page(grant, prefix, request.page_token, size + 1)
        response = scene_pb2.ListScenesResponse()
        room = limits.MESSAGE_BYTES_MAX // 2
        for scene in map(_described, page[:size]):
            if (room := room - scene.ByteSize()) > 0:
                response.scenes.append(scene)
        if len(response.scenes) < len(page):
            response.next_page_token = response.scenes[-1].name
        return response

    async def DeleteScene(
        self, request: scene_pb2.DeleteSceneRequest, context: Context
    ) -> scene_pb2.DeleteSceneResponse:
        grant = self._authorizer.caller(context)
        name = await self._managed_name(grant, request.name)
        for deletion in await self._scenes.delete(name, even_if_deleted=request.purge):
            if request.purge:
                for session_id in deletion.sessions:
                    await self._close_session(session_id)
                await self._scenes.purge(deletion)
        log.info("%s %s%s", "purged" if request.purge else "deleted", name, _by(grant))
        return scene_pb2.DeleteSceneResponse()

    async def PutAsset(
        self, request_iterator: AsyncIterator[scene_pb2.PutAssetRequest], context: Context
    ) -> scene_pb2.PutAssetResponse:
        parts, size, grant = [], 0, self._authorizer.caller(context)
        async for request in request_iterator:
            parts.append(request.chunk)
            if len(parts[-1]) > limits.CHUNK_BYTES_MAX:
                raise InvalidArgument("a chunk has at most 1 MiB")
            if (size := size + len(parts[-1])) > limits.ASSET_BYTES_MAX:
                raise ResourceExhausted(
                    f"an asset has at most {limits.ASSET_BYTES_MAX // limits.MIB} MiB"
                )
            await self._authorizer.count_upload(grant, len(parts[-1]))
        content = parts[0] if len(parts) == 1 else await asyncio.to_thread(b"".join, parts)
        asset_id = await self._assets.put(content, grant.author)
        log.info("stored the asset %.12s (%d bytes)%s", asset_id, size, _by(grant))
        return scene_pb2.PutAssetResponse(asset_id=asset_id)

    async def GetAsset(
        self, request: scene_pb2.GetAssetRequest, context: Context
    ) -> AsyncIterator[scene_pb2.GetAssetResponse]:
        for chunk, _ in chunks(await self._assets.get(request.asset_id)):
            yield scene_pb2.GetAssetResponse(chunk=chunk)

    async def _managed_name(self, grant: Grant, name: str) -> str:
        """The whole name of a scene that the caller may change."""
        if grant.has("administer"):
            return name
        name = normal(name)
        if name.rpartition("/")[0] in ("", grant.sub):
            return f"{grant.sub}/{name.rpartition('/')[2]}"
        try:
            await self._scenes.find(name, grant)
        except NotFound:
            raise no_such_name(name) from None
        raise PermissionDenied("only its owner may change a scene")


def _owner_and_name(grant: Grant, given: str) -> tuple[str, str]:
    owner, slash, name = normal(given).rpartition("/")
    if not grant.has("administer"):
        if owner not in ("", grant.sub):
            raise PermissionDenied(f'an author\'s scenes have names such as "{grant.sub}/level"')
        owner = grant.sub
    if owner or slash:
        check_owner(owner)
    return owner, name


def _metadata(text: str) -> str:
    if not text:
        return ""
    if not isinstance(value := json_from_wire("metadata", text, limits.METADATA_BYTES_MAX), dict):
        raise InvalidArgument("metadata is a JSON object")
    return json.dumps(value, ensure_ascii=False)


def _described(stored: StoredScene) -> scene_pb2.Scene:
    message = describe_scene(stored.summary)
    message.shared, message.metadata_json = stored.is_shared, stored.metadata
    return message


def _by(grant: Grant) -> str:
    return f" for {grant.sub}" if grant.sub else ""
