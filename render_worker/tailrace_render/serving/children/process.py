"""The worker's end of one child process."""

import asyncio
import contextlib
import logging
import os
import socket
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, cast

from tailrace_render.serving.children.messages import (
    Call,
    ChildState,
    SnapshotUpdate,
    receive,
    send,
)
from tailrace_render.serving.frame_scheduler import FrameScheduler
from tailrace_runtime.snapshot import Snapshot, Versions

log = logging.getLogger(__name__)

T = TypeVar("T")


class ChildEnded(Exception):
    """The child crashed, hung or was killed, and what it kept is lost."""


class Child:
    """Runs functions in another process, one at a time. The first call starts that process.

    A thread of its own does all the waiting, and alone touches the process and what it knows.
    """

    def __init__(self, gl_device: int, draw_timeout_s: float, *, niceness: int = 0) -> None:
        self.streams: dict[Hashable, Hashable] = {}
        """Those that it draws, each with the group that it belongs to."""
        self.scheduler = FrameScheduler()
        """Measures their load."""
        self._arguments, self._niceness = [str(gl_device), str(draw_timeout_s)], niceness
        self._thread = ThreadPoolExecutor(1, "child")
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._known: dict[Hashable, Versions] = {}
        self._forgotten: list[Hashable] = []
        self._calls, self._used_at_s = 0, time.monotonic()

    @property
    def idle_s(self) -> float:
        return 0 if self._calls or self.streams else time.monotonic() - self._used_at_s

    async def call(
        self, work: Callable[[ChildState], T], key: Hashable, snapshot: Snapshot | None = None
    ) -> T:
        """`work` is pickled, and finds the snapshot in `ChildState.snapshots` under the key."""
        self._calls += 1
        try:
            return await asyncio.wrap_future(self._thread.submit(self._call, work, key, snapshot))
        finally:
            self._calls, self._used_at_s = self._calls - 1, time.monotonic()

    def forget(self, key: Hashable) -> None:
        """Drops the snapshot and all else that is kept under a key, after the calls so far."""
        self.streams.pop(key, None)
        if self._calls or self._running:
            self._thread.submit(self._forget, key)

    def stop(self) -> None:
        """Ends the process, and so frees its memory. A later call starts another."""
        if running := self._running:
            running[0].kill()
            self._thread.submit(self._reap)

    def _call(self, work: Callable[[ChildState], T], key: Hashable, snapshot: Snapshot | None) -> T:
        if self._running and self._running[0].poll() is not None:
            self._reap()
            raise ChildEnded("the process that drew it had ended")
        process, connection = self._running = self._running or self._start()
        update = None
        if snapshot is not None:
            update = SnapshotUpdate.of(key, snapshot, self._known.get(key, {}))
            self._known[key] = snapshot.versions()
        forgotten, self._forgotten = self._forgotten, []
        try:
            send(connection, Call(work, update, forgotten))
            answer = receive(connection)
        except (EOFError, ConnectionError):
            self._reap()
            log.warning("a child that was drawing has ended, with status %d", process.returncode)
            raise ChildEnded(f"the process that drew it ended ({process.returncode})") from None
        if isinstance(answer, Exception):
            raise answer
        return cast(T, answer)

    def _forget(self, key: Hashable) -> None:
        self._known.pop(key, None)
        if self._running:
            self._forgotten.append(key)

    def _start(self) -> tuple[subprocess.Popen[bytes], socket.socket]:
        ours, theirs = socket.socketpair()
        command = [sys.executable, "-P", "-m", f"{__package__}.main", *self._arguments]
        with theirs:
            process = subprocess.Popen(
                command,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                process_group=0,  # so that Ctrl-C reaches only the worker
            )
        with contextlib.suppress(OSError):
            niceness = os.getpriority(os.PRIO_PROCESS, 0) + self._niceness
            os.setpriority(os.PRIO_PROCESS, process.pid, niceness)
        return process, ours

    def _reap(self) -> None:
        if self._running:
            process, connection = self._running
            process.kill()
            process.wait()
            connection.close()
        self._running, self._known, self._forgotten = None, {}, []


async def again_if_ended(work: Callable[[], Awaitable[T]]) -> T:
    """What ended a child may have been another's picture, so each has a second try."""
    try:
        return await work()
    except ChildEnded:
        return await work()
