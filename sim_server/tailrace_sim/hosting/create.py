"""New sessions: from a scene, from another session's past, or from a recording."""

import asyncio
import contextlib
import hashlib
import json
import logging
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

from tailrace.contract.errors import (
    InvalidArgument,
    NotFound,
    SessionFailed,
    Unavailable,
    wrong_scene,
)
from tailrace.contract.tokens import Grant
from tailrace.contract.wire import json_from_wire
from tailrace.v1 import session_pb2
from tailrace_engine.core.inputs import Left, Pause, is_players
from tailrace_engine.features.scripting.registry import ScriptsError, check_scripts
from tailrace_engine.world import checkpoint_period
from tailrace_runtime.store.commands import tag_of
from tailrace_runtime.store.matching import JoinCodes
from tailrace_runtime.store.scenes import SceneSummary
from tailrace_runtime.store.writes import Writes
from tailrace_scene.core import limits
from tailrace_scene.core.problems import SceneError
from tailrace_scene.features.match.model import ParamValue, checked_params
from tailrace_scene.model.scene import Scene
from tailrace_scene.readers.bundle import Bundle
from tailrace_sim.history.envelope import CorruptData, decode_checkpoint
from tailrace_sim.history.history import History
from tailrace_sim.history.recording import SceneLeftOut, read_recording
from tailrace_sim.history.records import HEAD, META, RECORD, Head, Meta, group_by_tick
from tailrace_sim.hosting.admission import check_cost
from tailrace_sim.hosting.host import SessionHost
from tailrace_sim.sessions.scene_cache import summarize
from tailrace_sim.sessions.server_context import ServerContext
from tailrace_sim.sessions.session import Session

log = logging.getLogger(__name__)


def check_request_id(request_id: str) -> None:
    if len(request_id) > limits.ID_LENGTH_MAX:
        raise InvalidArgument(f"a request_id has at most {limits.ID_LENGTH_MAX} characters")


@dataclass(frozen=True)
class Creator:
    """Who asks for a new session, and in which request."""

    grant: Grant
    request_id: str

    def session_id(self) -> str:
        """The new session's ID: the same for a retry, and never one that another token gets."""
        check_request_id(self.request_id)
        request = repr((self.grant.sub, self.request_id or secrets.token_hex()))
        return hashlib.sha256(request.encode()).hexdigest()[:20]


def params_from_wire(scene: Scene, text: str) -> dict[str, ParamValue]:
    """A value for each of a scene's parameters, from the JSON of those that a caller gives."""
    given = json_from_wire("params_json", text or "{}", limits.CHUNK_BYTES_MAX)
    if not isinstance(given, dict):
        raise InvalidArgument("a session's parameters are a JSON object")
    return _checked(scene, given)


def pool_of(grant: Grant, revision: str, params: Mapping[str, ParamValue]) -> str:
    """Names the sessions that join-or-create takes to be alike."""
    return tag_of("pool", grant.sub, revision, json.dumps(params))


class SessionFactory:
    """Stores new sessions, and has the `SessionHost` run them.

    Each `from_` method returns the ID of a session that exists, here or, for a retry, elsewhere.
    """

    def __init__(self, server_context: ServerContext, host: SessionHost) -> None:
        self._host = host
        self._server_context = server_context

    async def from_scene(
        self, creator: Creator, request: session_pb2.CreateSessionRequest, *, live: bool
    ) -> str:
        summary = await self._server_context.scenes.store.find(request.scene, creator.grant)
        scene = await self._server_context.scenes.get(summary.revision)
        params, period = params_from_wire(scene, request.params_json), checkpoint_period(scene)
        history = History(Bundle(b""), request.seed, period, 0, 0, {}, {}, {}, params=params)
        pool = pool_of(creator.grant, summary.revision, params) if request.matched else ""
        is_unranked = not _is_trusted(creator.grant)
        return await self._create(
            creator, summary, history, live, is_unranked=is_unranked, pool=pool
        )

    async def from_recording(self, creator: Creator, asset_id: str, *, live: bool) -> str:
        assets, grant = self._server_context.scenes.store.assets, creator.grant
        await assets.check_readable([asset_id], grant)
        content = await assets.get(asset_id)
        try:
            history = await asyncio.to_thread(read_recording, content)
            summary, own_scene = await self._store_unnamed(history.bundle, grant), True
        except SceneLeftOut as left_out:
            summary, own_scene = await self._still_stored(left_out.revision, grant), False
            history = await asyncio.to_thread(read_recording, content, Bundle(b""))
        history = history.cut(None)
        if live:  # a saved game: its players are long gone, and must not hold keys or seats
            leaving = map(Left, range(1, summary.players + 1))
            waiting = history.inputs.setdefault(history.last_tick + 1, [])
            pauses = [item for item in waiting if isinstance(item, Pause)]
            if pauses and pauses[-1].paused:
                waiting.append(Pause(paused=False))
            waiting.extend(leaving)
        return await self._create(creator, summary, history, live, own_scene)

    async def from_session(self, creator: Creator, session: Session, tick: int | None) -> str:
        meta = session.meta
        if not (meta.own_scene or creator.grant.has("administer")):
            await self._still_stored(meta.scene.revision, creator.grant)
        history = (await self.history(session)).cut(tick)
        return await self._create(
            creator, meta.scene, history, live=False, own_scene=meta.own_scene
        )

    async def history(self, session: Session) -> History:
        """All that is kept of a session, up to now."""
        store, meta, runner = self._server_context.store, session.meta, session.runner
        now: tuple[int, str] | None = None
        if not session.journal.failure:
            now = await runner.call(lambda world: (world.tick, world.digest()))
            runner.digests.append(now)
        await session.journal.commit()
        stored = await store.read(session.id)
        try:
            head = HEAD.read(stored.entry.head)
            inputs, digests = await asyncio.to_thread(
                group_by_tick, map(RECORD.read, stored.journal)
            )
        except CorruptData as error:
            raise SessionFailed(f"its stored history is damaged: {error}") from None
        last_tick = head.tick if now is None else now[0]
        checkpoints = {}
        for tick in stored.checkpoint_ticks:
            encoded = await store.checkpoint(session.id, tick)
            if tick <= last_tick and encoded is not None and _is_intact(tick, encoded):
                checkpoints[tick] = encoded
        if head.first_tick and not checkpoints:
            raise Unavailable("the session's checkpoints are being replaced")
        return History(
            await self._server_context.scenes.store.bundle(meta.scene.revision),
            meta.seed,
            meta.period,
            min(checkpoints) if head.first_tick else 0,
            last_tick,
            checkpoints,
            inputs,
            digests,
            head.failure,
            head.until_tick if head.failure else 0,
            meta.params,
        )

    async def _store_unnamed(self, given: Bundle, grant: Grant) -> SceneSummary:
        try:
            scene = await asyncio.to_thread(given.scene)
        except SceneError as error:
            raise wrong_scene(error) from None
        await asyncio.to_thread(check_cost, scene, self._server_context.settings)
        summary, bundle = await asyncio.to_thread(summarize, scene)
        await self._server_context.scenes.store.put_unnamed(summary, bundle, grant.author)
        return summary

    async def _still_stored(self, revision: str, reader: Grant) -> SceneSummary:
        try:
            return await self._server_context.scenes.store.find(revision, reader)
        except NotFound:
            raise NotFound(
                "its scene has been deleted or made private, or was never stored here"
            ) from None

    async def _create(
        self,
        creator: Creator,
        scene: SceneSummary,
        history: History,
        live: bool,
        own_scene: bool = False,
        *,
        is_unranked: bool = True,
        pool: str = "",
    ) -> str:
        """The session is stored before it runs, so that its crashes are counted."""
        session_id, model = (
            creator.session_id(),
            await self._server_context.scenes.get(scene.revision),
        )
        busy = (
            check_cost(model, self._server_context.settings).tick_s * scene.tick_hz if live else 0
        )
        try:
            check_scripts(model, self._server_context.registry)
        except ScriptsError as error:
            raise InvalidArgument(str(error)) from None
        codes = JoinCodes(self._server_context.store.store)
        meta = Meta(
            scene,
            history.seed,
            live,
            history.period,
            time.time(),
            own_scene,
            _checked(model, history.params),
            is_unranked,
            own_scene or not _is_trusted(creator.grant),  # a recording can have any name
            await codes.claim(session_id) if model.join_code else "",
            pool,
        )
        writes = (
            await asyncio.to_thread(_writes_of, history)
            if history.last_tick
            else _writes_of(history)
        )
        store = self._server_context.store
        is_retry = session_id in self._host.sessions
        with contextlib.nullcontext() if is_retry else self._host.reserving_room(busy):
            entry, is_new = await store.create(
                session_id, scene.revision, META.write(meta), writes, creator.grant
            )
        if code := META.read(entry.meta).code:
            await codes.keep(code)
        if is_new:
            session = await self._host.adopt(entry)
            if session.journal.failure:
                await self._host.close(session_id)
                raise SessionFailed(session.journal.failure)
            await session.seating.read_leaderboards()
            await self._host.announce(session)
            suffix = f" for {creator.grant.sub}" if creator.grant.sub else ""
            log.info("started from %s%s", scene.name, suffix, extra={"session": session_id})
        else:
            earlier = META.read(entry.meta)
            asked = scene.name, meta.seed, live, meta.params
            if (earlier.scene.name, earlier.seed, earlier.live, earlier.params) != asked:
                raise InvalidArgument("this request_id has already made a different session")
            if failure := HEAD.read(entry.head).failure:
                raise SessionFailed(failure)
        return session_id


def _is_trusted(grant: Grant) -> bool:
    """A session's creator can join it as any user, and edit its world. An author is a stranger."""
    return grant.has("administer", "play")


def _checked(scene: Scene, params: Mapping[str, object]) -> dict[str, ParamValue]:
    try:
        return checked_params(scene.params, params)
    except ValueError as error:
        raise InvalidArgument(str(error)) from None


def _is_intact(tick: int, encoded: bytes) -> bool:
    try:
        decode_checkpoint(tick, encoded)
    except CorruptData:
        return False
    return True


def _writes_of(history: History) -> Writes:
    writes, size = Writes(), 0
    for record in history.records():
        writes.add_record(record.tick, encoded := RECORD.write(record))
        size += len(encoded)
    is_played = any(is_players(item) for items in history.inputs.values() for item in items)
    head = Head(history.last_tick, history.last_tick, history.first_tick)
    writes.set_head(HEAD.write(replace(head, is_played=is_played, journal_bytes=size)))
    for tick, encoded in history.checkpoints.items():
        writes.set_checkpoint(tick, encoded)
    return writes
