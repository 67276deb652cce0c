"""The web server: its routes, its start and its stop."""

import asyncio
import contextlib
import socket
from collections.abc import Callable, Generator, Sequence
from functools import partial
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles

from tailrace.contract.connection import Connection
from tailrace.contract.errors import Error
from tailrace_gateway.api import Api
from tailrace_gateway.builds import get_build
from tailrace_gateway.clips import Clips
from tailrace_gateway.failures import handle_error
from tailrace_gateway.files import Files
from tailrace_gateway.guard import Guard
from tailrace_gateway.join_codes import redeem_code
from tailrace_gateway.previews import IsCached, Previews
from tailrace_gateway.progress import KernelCounts, get_progress
from tailrace_gateway.relay import MESSAGE_BYTES_MAX, Locate, relay
from tailrace_runtime.serving.keyring import Keyring
from tailrace_runtime.serving.security import Security

_STATIC = Path(__file__).parent / "static"
_STOP_TIMEOUT_S = 1  # for requests under way; WebSockets are closed at once
# A browser that vanished is noticed within the sum of these, and its keys are then let go.
_PING_PERIOD_S, _PING_TIMEOUT_S = 1.0, 3.0


async def serve_gateway(
    listener: socket.socket,
    connection: Connection,
    locate: Locate,
    is_cached: IsCached,
    hosts: Sequence[str],
    stop: asyncio.Event,
    on_ready: Callable[[], None],
    security: Security,
    builds: Path | None = None,
    origins: Sequence[str] = (),
    kernel_counts: KernelCounts = tuple,
    proxies: Sequence[str] = (),
) -> None:
    """Serve browsers on a listening socket until `stop` is set. Their seats are then kept.

    `hosts` are the names that browsers may use, besides localhost and loopback addresses.
    `builds` is the file that `tailrace up --watch` keeps. Pages of `origins` may embed the player.
    `proxies` are the addresses and networks whose X-Forwarded-For is believed.
    """
    keyring, certificate = security.keyring, security.certificate
    config = uvicorn.Config(
        Guard(
            application(connection, locate, keyring, builds, stop, is_cached, kernel_counts),
            hosts,
            origins,
            keyring,
        ),
        ssl_certfile=certificate.chain if certificate else None,
        ssl_keyfile=certificate.key if certificate else None,
        http="httptools",
        interface="asgi3",
        lifespan="off",
        ws="websockets-sansio",
        ws_max_size=MESSAGE_BYTES_MAX,
        ws_per_message_deflate=False,  # frames are compressed already
        ws_ping_interval=_PING_PERIOD_S,
        ws_ping_timeout=_PING_TIMEOUT_S,
        log_config=None,
        log_level="warning",
        access_log=False,
        proxy_headers=bool(proxies),
        forwarded_allow_ips=list(proxies),
        server_header=False,
        timeout_graceful_shutdown=_STOP_TIMEOUT_S,
    )
    await _Server(config, stop, on_ready).serve([listener])


class _Server(uvicorn.Server):
    """Uvicorn's server without its signal handlers, since the process has its own."""

    def __init__(
        self, config: uvicorn.Config, stop: asyncio.Event, on_ready: Callable[[], None]
    ) -> None:
        super().__init__(config)
        self._stop = stop
        self._on_ready = on_ready

    @contextlib.contextmanager
    def capture_signals(self) -> Generator[None, None, None]:
        yield

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_ready()

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or self._stop.is_set()


def application(
    connection: Connection,
    locate: Locate,
    keyring: Keyring,
    builds: Path | None,
    stop: asyncio.Event,
    is_cached: IsCached | None = None,
    kernel_counts: KernelCounts = tuple,
) -> Starlette:
    """The ASGI application with all routes. A new one also needs a line in `rules.py`."""
    previews = Previews(connection, keyring, is_cached)
    routes = [
        Route("/", _start_page),
        Route("/play/{scene:path}", _player_page),
        Route("/live/{scene:path}", _player_page),
        Route("/match/{scene:path}", _player_page),
        Route("/session/{session}", _player_page),
        Route("/join", _join_page),
        Route("/join/{code}", _join_page),
        Route("/player.js", _embedding_script),
        Route("/healthz", _health),
        Route("/preview/session/{file}", previews.of_session),
        Route("/preview/{file:path}", previews.of_scene),
        WebSocketRoute("/api/stream", partial(relay, connection, locate, stop)),
        Route(
            "/api/join", partial(redeem_code, connection, keyring.server_token()), methods=["POST"]
        ),
        Route("/api/build", partial(get_build, builds)),
        Route("/api/progress", partial(get_progress, kernel_counts)),
        Route("/api/clips/{id}", Clips(connection).get),
        Route("/api/files/{id}", Files(connection, keyring.server_token()).get),
        Mount("/api", routes=Api(connection, stop).routes()),
        Mount("/static", StaticFiles(directory=_STATIC)),
    ]
    return Starlette(routes=routes, exception_handlers={Error: handle_error})


async def _start_page(request: Request) -> Response:
    return FileResponse(_STATIC / "start.html")


async def _player_page(request: Request) -> Response:
    # The page reads its own address, so a GET starts nothing and no user's text enters the HTML.
    return FileResponse(_STATIC / "player.html")


async def _join_page(request: Request) -> Response:
    return FileResponse(_STATIC / "join.html")


async def _embedding_script(request: Request) -> Response:
    return Response('import "./static/embed/element.js";\n', media_type="text/javascript")


async def _health(request: Request) -> Response:
    return PlainTextResponse("ok\n")
