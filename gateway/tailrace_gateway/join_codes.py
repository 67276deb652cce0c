"""Turns a join code into a session and a ticket, for a browser that has no token."""

import ipaddress

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from tailrace.contract.channels import bearer
from tailrace.contract.connection import Connection
from tailrace.v1 import player_pb2, session_pb2
from tailrace_gateway.api import to_dict

_RETRY_S = 5.0
_TIMEOUT_S = 60.0


async def redeem_code(connection: Connection, own_token: str, request: Request) -> Response:
    asking = player_pb2.RedeemCodeRequest(
        code=request.query_params.get("code", ""),
        guesser=_network_of(request.client.host if request.client else ""),
    )
    found = await connection.call(
        lambda server: server.players.RedeemCode(
            asking, metadata=bearer(own_token), timeout=_TIMEOUT_S
        ),
        _RETRY_S,
    )
    naming = session_pb2.GetSessionRequest(session_id=found.session_id)
    described = await connection.call(
        lambda server: server.sessions.GetSession(
            naming, metadata=bearer(found.ticket), timeout=_TIMEOUT_S
        ),
        _RETRY_S,
    )
    answer = {"session": to_dict(described.session), "ticket": found.ticket}
    return JSONResponse(answer, headers={"cache-control": "no-store"})


def _network_of(host: str) -> str:
    """One subscriber has a whole /64 of IPv6 addresses."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return ""
    if isinstance(address, ipaddress.IPv4Address):
        return str(address)
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
