"""A sim server's SessionHost in this process, on real Redis, with replies in an unlucky order."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from tailrace.v1.session_pb2 import CreateSessionRequest
from tailrace_cli.sources import open_scene, registry_with
from tailrace_runtime.serving.keyring import ANYONE
from tailrace_runtime.store.connection import Store
from tailrace_runtime.store.feed import SessionFeed
from tailrace_runtime.store.scenes import SceneStore
from tailrace_runtime.store.sessions import SessionStore
from tailrace_sim.hosting.create import Creator, SessionFactory
from tailrace_sim.hosting.host import SessionHost
from tailrace_sim.sessions.scene_cache import SceneCache, summarize
from tailrace_sim.sessions.server_context import ServerContext
from tailrace_sim.sessions.settings import SimSettings
from tailrace_sim.stepping.scheduler import Scheduler


class Overtaken(SessionStore):
    """Before a session's creation is answered, another call has begun to take it over."""

    async def create(self, session_id, *arguments):
        reply, self.looked = await super().create(session_id, *arguments), asyncio.Event()
        self.stray = asyncio.create_task(self.host.find(session_id))
        await self.looked.wait()
        return reply

    async def holding(self, *arguments):
        self.looked.set()
        return await super().holding(*arguments)


async def create_overtaken(redis_url, scheduler):
    async with Store(redis_url) as store:
        sessions, scenes = Overtaken(store, "here:1", 60), SceneStore(store)
        settings = SimSettings(lease_s=60)
        server_context = ServerContext(
            sessions,
            SceneCache(scenes),
            registry_with(None),
            scheduler,
            settings,
            SessionFeed(store),
            str,
        )
        host = sessions.host = SessionHost(server_context, lambda session: None)
        await scenes.put(*summarize(open_scene("stack").scene()))
        await sessions.lease.renew()
        running = asyncio.create_task(host.run())
        try:
            made = await SessionFactory(server_context, host).from_scene(
                Creator(ANYONE, ""), CreateSessionRequest(scene="stack"), live=False
            )
            return (await host.find(made)).runner.tick
        finally:
            running.cancel()
            await asyncio.gather(running, sessions.stray, return_exceptions=True)


def test_a_session_that_is_looked_for_as_it_is_created_still_runs(cluster):
    scheduler = Scheduler()
    with ThreadPoolExecutor(2) as threads:
        threads.submit(scheduler.run)
        try:
            creation = create_overtaken(f"{cluster.redis_url}?db=1", scheduler)
            assert threads.submit(asyncio.run, creation).result() == 0
        finally:
            scheduler.stop()
