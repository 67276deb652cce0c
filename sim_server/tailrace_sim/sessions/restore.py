"""Making a stored session run. Creating, forking and taking over all end here."""

import asyncio
import logging

from tailrace.contract.errors import SessionFailed
from tailrace_engine.core.inputs import Left, Seated
from tailrace_engine.core.system import WorldError
from tailrace_engine.features.players.system import Players
from tailrace_engine.features.scripting.registry import check_scripts
from tailrace_engine.features.ui.hud import Hud
from tailrace_engine.world import World, create_world
from tailrace_runtime.store.saves import SaveStore
from tailrace_runtime.store.sessions import Entry
from tailrace_scene.core.view import Viewport
from tailrace_scene.features.match.invitation import Invitation
from tailrace_scene.features.ui.screens import control_names
from tailrace_scene.model.scene import Scene
from tailrace_sim.history.envelope import CorruptData, decode_checkpoint
from tailrace_sim.history.fingerprint import fingerprint
from tailrace_sim.history.records import HEAD, META, RECORD, VIEWER, Head, group_by_tick
from tailrace_sim.sessions.journal import Journal, JournalCallbacks
from tailrace_sim.sessions.saves import SessionSaves
from tailrace_sim.sessions.seats import Seats
from tailrace_sim.sessions.server_context import ServerContext
from tailrace_sim.sessions.session import Session
from tailrace_sim.stepping.kernels import prepare_kernels
from tailrace_sim.stepping.runner import Runner

log = logging.getLogger(__name__)

_ATTEMPTS_MAX = 2  # a server may die of something else while it restores, but hardly two in a row


class Restorer:
    """Rebuilds a session's world from its newest checkpoint, and replays the journal after that.

    Methods raise ScriptsError or FormatTooNew if this server cannot run the session.
    """

    def __init__(self, server_context: ServerContext, entry: Entry) -> None:
        self.epoch = entry.epoch
        self._server_context, self._id = server_context, entry.id
        self._meta = META.read(entry.meta)
        self._runner: Runner | None = None
        self._fingerprint = self._web_url = ""
        self._controls: list[str] = []
        self._checkpoint_ticks: list[int] = []
        self._ended_early: dict[str, int] = {}

    async def catch_up(self) -> int:
        """Catch up with a session that another server still runs. Returns the ticks that took."""
        runner = await self._begin()
        tick_before = runner.tick
        await self._replay(runner, to_the_end=False)
        runner.checkpoints.clear()  # the owner stores these
        return runner.tick - tick_before

    async def finish(self, entry: Entry, callbacks: JournalCallbacks) -> Session:
        """Replay to the end, once this server has claimed the entry. The session may fail."""
        head = HEAD.read(entry.head)
        failure = head.failure
        if not failure and entry.attempts > _ATTEMPTS_MAX:
            failure = (
                f"it ended {_ATTEMPTS_MAX} servers in a row as they ran it up to tick "
                f"{head.until_tick}; their logs have the traceback"
            )
        seated: dict[int, Viewport] = {}
        if not failure:
            try:
                seated = await self._replay(await self._begin(), to_the_end=True)
            except (SessionFailed, WorldError) as error:
                failure = str(error)
            except CorruptData as error:
                failure = f"its stored history is damaged: {error}"
        return self._assemble(entry, head, seated, failure, callbacks)

    async def _begin(self) -> Runner:
        if self._runner is None:
            server_context = self._server_context
            scene = await server_context.scenes.get(self._meta.scene.revision)
            check_scripts(scene, server_context.registry)
            self._fingerprint = fingerprint(scene, server_context.registry)
            self._controls = control_names(scene.screens)
            await prepare_kernels(scene)
            world = await self._newest_world(scene)
            self._web_url = server_context.web_url()
            world.get(Hud).show_invitation(Invitation(self._meta.code, self._web_url))
            runner = Runner(self._id, server_context.scheduler, world, world.tick)
            runner.keeps_writes = not self._meta.is_unranked
            if world.tick == 0:
                await runner.call(World.start)
            self._runner = runner
        return self._runner

    async def _newest_world(self, scene: Scene) -> World:
        """The world at its last intact checkpoint, or else new from its seed and not started."""
        store, meta = self._server_context.store, self._meta

        def build(tick: int, encoded: bytes | None) -> World:
            checkpoint = decode_checkpoint(tick, encoded or b"") if tick else None
            registry = self._server_context.registry
            return create_world(
                scene,
                meta.seed,
                registry,
                period=meta.period,
                checkpoint=checkpoint,
                params=meta.params,
            )

        stored = await store.read(self._id, after_tick=None)
        for tick in reversed(stored.checkpoint_ticks):
            try:
                return await asyncio.to_thread(build, tick, await store.checkpoint(self._id, tick))
            except ValueError as error:
                log.warning(
                    "the checkpoint at tick %d is unusable: %s",
                    tick,
                    error,
                    extra={"session": self._id},
                )
        if HEAD.read(stored.entry.head).first_tick:
            raise CorruptData("none of its checkpoints can be used")
        return await asyncio.to_thread(build, 0, None)

    async def _replay(self, runner: Runner, *, to_the_end: bool) -> dict[int, Viewport]:
        """Run the journal's ticks.

        Returns the players' viewports, as they will be once the waiting inputs apply.
        """
        stored = await self._server_context.store.read(self._id, runner.tick)
        head = HEAD.read(stored.entry.head)
        inputs, digests = group_by_tick(map(RECORD.read, stored.journal))
        last_tick = max(head.until_tick if to_the_end else head.tick, runner.tick)
        if not to_the_end:
            inputs = {tick: items for tick, items in inputs.items() if tick <= last_tick}
        runner.gate.grant(last_tick, inputs)
        self._checkpoint_ticks = stored.checkpoint_ticks
        if head.until is not None:
            runner.stop_at(head.until.event, head.until.after_tick)
        seated = await runner.call(_viewports, last_tick)
        if head.until is not None and runner.has_stopped:
            self._ended_early[head.until.request_id] = runner.tick
            runner.gate.reserve(0, for_inputs=False)
            runner.halt()
        runner.stop_at("", 0)

        fresh = [item for item in runner.digests if to_the_end and item[0] not in digests]
        runner.digests.clear()
        runner.digests.extend(fresh)
        for item in runner.gate.waiting():
            if isinstance(item, Seated):
                seated[item.player] = item.viewport
            elif isinstance(item, Left):
                seated.pop(item.player, None)
        return seated

    def _assemble(
        self,
        entry: Entry,
        head: Head,
        seated: dict[int, Viewport],
        failure: str,
        callbacks: JournalCallbacks,
    ) -> Session:
        server_context, meta = self._server_context, self._meta
        runner = self._runner
        if runner is None:
            runner = Runner(self._id, server_context.scheduler, None, head.tick)
            runner.gate.started = head.until_tick
        journal = Journal(
            entry,
            head,
            self._checkpoint_ticks,
            runner,
            self._fingerprint,
            meta.scene.tick_hz,
            server_context.settings,
            callbacks,
        )
        journal.requests |= {key: tick for key, tick in self._ended_early.items() if key}
        viewers = {key: VIEWER.read(record) for key, record in entry.viewers.items()}
        seats = Seats(meta.scene.players, self._controls, viewers, seated, runner.view_at)
        saves = SessionSaves(SaveStore(server_context.store.store), self._id, meta, runner, journal)
        session = Session(entry, meta, runner, journal, seats, saves)
        session.web_url = self._web_url
        if failure:
            session.fail(failure)
        return session


def _viewports(world: World) -> dict[int, Viewport]:
    return {number: player.viewport for number, player in world.get(Players).seated.items()}
