"""The gateway as a member of a cluster. What it needs from Redis is handed to it here."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from tailrace.contract.channels import Credentials
from tailrace.contract.connection import Connection
from tailrace_gateway.gateway import serve_gateway
from tailrace_runtime.serving.role import Role, announced
from tailrace_runtime.store.connection import Store
from tailrace_runtime.store.members import Load, Members
from tailrace_runtime.store.previews import is_cached
from tailrace_runtime.store.sessions import locate

_RETRY_S = 5.0  # outlasts a takeover; past that, a page should say that something is wrong


async def serve_gateway_role(
    role: Role,
    stop: asyncio.Event,
    builds: Path | None,
    origins: Sequence[str],
    proxies: Sequence[str],
) -> None:
    with role.listen.open_socket() as listener:
        port = listener.getsockname()[1]
        address = role.address(port).rstrip("/")
        scheme = "https" if role.security.certificate else "http"
        url = address if "://" in address else f"{scheme}://{address}"
        role = replace(role, advertise=url)
        connection = Connection(
            [], _RETRY_S, Credentials(tls=role.security.peers_tls), is_monitored=False
        )
        async with Store(role.redis_url) as store:
            members = Members(store, "gateway", url, role.security.keyring.revocations)
            members.listeners.append(lambda: connection.learn(members.loads("sim-server")))
            async with announced(role, members, Load):
                hosts = [urlsplit(url).hostname or "", role.listen.host]
                await serve_gateway(
                    listener,
                    connection,
                    partial(locate, store),
                    partial(is_cached, store),
                    hosts,
                    stop,
                    lambda: role.ready(port),
                    role.security,
                    builds,
                    origins,
                    partial(_kernel_counts, members),
                    proxies,
                )
        await connection.close()


def _kernel_counts(members: Members) -> list[tuple[int, int]]:
    loads = *members.loads("sim-server").values(), *members.loads("render-worker").values()
    return [load.kernels for load in loads]
