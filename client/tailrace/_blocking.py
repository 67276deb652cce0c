"""The blocking client: `tailrace.aio`'s classes, run on one background event loop."""

import asyncio
import functools
import os
import threading
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator, Iterable, Sequence
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from tailrace import aio
from tailrace._frame import Encoding, Frame
from tailrace._preview import FilePath, PreviewRequest, PreviewResult
from tailrace._values import SessionEvent, Status
from tailrace.aio._client import RETRY_S
from tailrace.contract.channels import Credentials
from tailrace.contract.connection import Connection

P = ParamSpec("P")
T = TypeVar("T")
U = TypeVar("U")
Inner = TypeVar("Inner", aio.Client, aio.Session, aio.Viewer)


@functools.cache
def _loop(process_id: int) -> asyncio.AbstractEventLoop:
    """The background event loop. Each process has its own, as a fork ends the loop's thread."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="tailrace", daemon=True).start()
    return loop


def wait(coroutine: Coroutine[Any, Any, T]) -> T:
    future = asyncio.run_coroutine_threadsafe(coroutine, _loop(os.getpid()))
    try:
        return future.result()
    finally:
        future.cancel()  # after Ctrl-C, the server hears that its caller has given up


def _iterate(stream: AsyncGenerator[T, None]) -> Generator[T, None, None]:
    async def take() -> T | None:
        return await anext(stream, None)

    # Once nothing holds the stream, its event loop closes it.
    while (item := wait(take())) is not None:
        yield item


class _Blocking(Generic[Inner]):
    def __init__(self, inner: Inner) -> None:
        self._inner: Inner = inner

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        wait(self._inner.__aexit__(*exception))


def _wrapping(
    method: Callable[Concatenate[Inner, P], Coroutine[Any, Any, T]], wrap: Callable[[T], U]
) -> Callable[Concatenate[_Blocking[Inner], P], U]:
    """A blocking method with the signature and docstring of an async one."""

    @functools.wraps(method, assigned=("__name__", "__qualname__", "__doc__"))
    def call(self: _Blocking[Inner], /, *args: P.args, **kwargs: P.kwargs) -> U:
        return wrap(wait(method(self._inner, *args, **kwargs)))

    return call


def _waiting(
    method: Callable[Concatenate[Inner, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[_Blocking[Inner], P], T]:
    return _wrapping(method, lambda result: result)


class Viewer(_Blocking[aio.Viewer]):
    """One player's or spectator's view and controls. Points are CSS pixels from its top-left."""

    pointer_down = _waiting(aio.Viewer.pointer_down)
    pointer_move = _waiting(aio.Viewer.pointer_move)
    pointer_up = _waiting(aio.Viewer.pointer_up)
    key_down = _waiting(aio.Viewer.key_down)
    key_up = _waiting(aio.Viewer.key_up)
    wheel = _waiting(aio.Viewer.wheel)
    press = _waiting(aio.Viewer.press)
    type = _waiting(aio.Viewer.type)
    slide = _waiting(aio.Viewer.slide)
    tilt = _waiting(aio.Viewer.tilt)
    resize = _waiting(aio.Viewer.resize)
    send = _waiting(aio.Viewer.send)
    receive = _waiting(aio.Viewer.receive)
    frame = _waiting(aio.Viewer.frame)
    layout = _waiting(aio.Viewer.layout)
    close = _waiting(aio.Viewer.close)

    @property
    def player(self) -> int | None:
        """The seat, from 1, or None for a spectator."""
        return self._inner.player

    @property
    def status(self) -> Status:
        """The session's status, as this viewer was last told."""
        return self._inner.status

    def frames(
        self, *, encoding: Encoding = "raw", debug: bool = False, adaptive: bool = False
    ) -> Generator[Frame, None, None]:
        """The live stream. A slow reader skips ticks, and never falls behind.

        An `adaptive` one, of "jpeg" or "h264", is a browser's: its rate and size follow the link
        and the reader, and a picture at rest comes once as a full "png", and then not at all.
        """
        return _iterate(self._inner.frames(encoding=encoding, debug=debug, adaptive=adaptive))


class Session(_Blocking[aio.Session]):
    """A running scene."""

    join = _wrapping(aio.Session.join, Viewer)
    watch = _wrapping(aio.Session.watch, Viewer)
    step = _waiting(aio.Session.step)
    spawn = _waiting(aio.Session.spawn)
    set = _waiting(aio.Session.set)
    destroy = _waiting(aio.Session.destroy)
    state = _waiting(aio.Session.state)
    entities = _waiting(aio.Session.entities)
    entity = _waiting(aio.Session.entity)
    raycast = _waiting(aio.Session.raycast)
    info = _waiting(aio.Session.info)
    field = _waiting(aio.Session.field)
    kick = _waiting(aio.Session.kick)
    pause = _waiting(aio.Session.pause)
    resume = _waiting(aio.Session.resume)
    save = _waiting(aio.Session.save)
    ticket = _waiting(aio.Session.ticket)
    link = _waiting(aio.Session.link)
    close = _waiting(aio.Session.close)

    @property
    def id(self) -> str:
        """The ID that names this session throughout the cluster."""
        return self._inner.id

    def fork(self, tick: int | None = None) -> "Session":
        """A stepped copy, from the current tick or an earlier one."""
        return Session(wait(self._inner.fork(tick)))

    def __repr__(self) -> str:
        return repr(self._inner)


class Client(_Blocking[aio.Client]):
    """A connection to a cluster. Closing it closes its viewers, but no session."""

    put_scene = _waiting(aio.Client.put_scene)
    scene = _waiting(aio.Client.scene)
    update_scene = _waiting(aio.Client.update_scene)
    revoke = _waiting(aio.Client.revoke)
    scenes = _waiting(aio.Client.scenes)
    delete_scene = _waiting(aio.Client.delete_scene)
    create_session = _wrapping(aio.Client.create_session, Session)
    join_or_create = _wrapping(aio.Client.join_or_create, Session)
    session_by_code = _wrapping(aio.Client.session_by_code, Session)
    leaderboard = _waiting(aio.Client.leaderboard)
    export_user = _waiting(aio.Client.export_user)
    erase_user = _waiting(aio.Client.erase_user)
    open_recording = _wrapping(aio.Client.open_recording, Session)
    session = _wrapping(aio.Client.session, Session)
    sessions = _waiting(aio.Client.sessions)
    preview = _waiting(aio.Client.preview)
    preview_url = _waiting(aio.Client.preview_url)
    close = _waiting(aio.Client.close)

    def follow_sessions(
        self, after: str | None = None, *, wait: bool = True
    ) -> Generator[SessionEvent, None, None]:
        """Each start and end of this token's sessions, after the cursor `after`."""
        return _iterate(self._inner.follow_sessions(after, wait=wait))

    def previews(self, requests: Iterable[PreviewRequest]) -> Generator[PreviewResult, None, None]:
        """Each result as it is done, in any order. Requests are read as they are needed.

        One that fails has an `error`, and the others go on. When the queue is full, it waits.
        """
        return _iterate(self._inner.previews(requests))


def connect_with(addresses: Sequence[str], credentials: Credentials, retry_s: float) -> Client:
    return Client(wait(aio.Client(Connection(addresses, retry_s, credentials)).__aenter__()))


def connect(
    address: str | Sequence[str] = "localhost:7450",
    *,
    token: str | None = None,
    tls_ca: FilePath | None = None,
    retry_s: float = RETRY_S,
) -> Client:
    """Connect to a cluster, and return a blocking `Client`. Threads may share it.

    `address` is a sim server's HOST:PORT, or https://HOST[:PORT] for TLS. Give several in a list,
    or separated by commas. `token` is by default the variable TAILRACE_TOKEN. `tls_ca` is a PEM
    file of the certificate authority to trust, and also turns TLS on.

    It raises `Unavailable` if no server answers within 2 s. After that the client learns the
    cluster's other servers. While none can take a call, it keeps trying for `retry_s` seconds.
    """
    inner = aio.connect(address, token=token, tls_ca=tls_ca, retry_s=retry_s)
    return Client(wait(inner.__aenter__()))
