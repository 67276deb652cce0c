"""Errors as a browser gets them."""

import html
import math
from http import HTTPStatus
from pathlib import Path
from string import Template

import grpc
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from tailrace.contract.errors import Error, ResourceExhausted, Unauthenticated

# As in google/rpc/code.proto, except that a failed precondition is no fault of the request.
_HTTP_STATUSES = {
    grpc.StatusCode.INVALID_ARGUMENT: 400,
    grpc.StatusCode.OUT_OF_RANGE: 400,
    grpc.StatusCode.UNAUTHENTICATED: 401,
    grpc.StatusCode.PERMISSION_DENIED: 403,
    grpc.StatusCode.NOT_FOUND: 404,
    grpc.StatusCode.ALREADY_EXISTS: 409,
    grpc.StatusCode.ABORTED: 409,
    grpc.StatusCode.FAILED_PRECONDITION: 409,
    grpc.StatusCode.RESOURCE_EXHAUSTED: 429,
    grpc.StatusCode.UNIMPLEMENTED: 501,
    grpc.StatusCode.UNAVAILABLE: 503,
    grpc.StatusCode.DEADLINE_EXCEEDED: 504,
}
_PAGE = Template((Path(__file__).parent / "static" / "error.html").read_text(encoding="utf-8"))


def describe(error: Error) -> dict[str, str]:
    return {"code": error.code.name, "message": str(error)}


def error_response(error: Error, asked: Headers) -> Response:
    """A page for a person who has opened the address, and JSON for a program."""
    headers = {"cache-control": "no-store"}
    if isinstance(error, ResourceExhausted) and error.retry_after_s is not None:
        headers["retry-after"] = str(math.ceil(error.retry_after_s))
    if isinstance(error, Unauthenticated):
        headers["www-authenticate"] = "Bearer"
    status = _HTTP_STATUSES.get(error.code, 500)
    if "text/html" not in asked.get("accept", ""):
        return JSONResponse(describe(error), status, headers)
    cause = str(error).rstrip(".")
    page = _PAGE.substitute(
        title=HTTPStatus(status).phrase.capitalize(),
        cause=html.escape(f"{cause[:1].upper()}{cause[1:]}."),
    )
    return HTMLResponse(page, status, headers)


async def handle_error(request: Request, error: Exception) -> Response:
    assert isinstance(error, Error)
    return error_response(error, request.headers)
