"""The failures that calls can end in. Servers raise these same classes."""

from collections.abc import Sequence

import grpc
from google.rpc import error_details_pb2, status_pb2

from tailrace_scene.problems import Problem, SceneError

_DETAILS_KEY = "grpc-status-details-bin"
# A status travels in headers, which gRPC clients start to refuse at 8 KiB. Percent-encoding may
# triple the message, and base64 adds a third to the details.
_MESSAGE_BYTES_MAX = 1300
_DETAILS_BYTES_MAX = 2800

Metadata = tuple[tuple[str, str | bytes], ...]


class Error(Exception):
    """The base of every failure. `code` is its gRPC status."""

    code: grpc.StatusCode = grpc.StatusCode.INTERNAL

    def __init__(self, message: str, problems: Sequence[Problem] = ()) -> None:
        super().__init__(message)
        self._problems = problems


class InvalidArgument(Error):
    """A scene, viewport, input or other argument is wrong."""

    code = grpc.StatusCode.INVALID_ARGUMENT


class NotFound(Error):
    """No such scene, session, entity or field."""

    code = grpc.StatusCode.NOT_FOUND


class AlreadyExists(Error):
    """The seat is taken."""

    code = grpc.StatusCode.ALREADY_EXISTS


class FailedPrecondition(Error):
    """The call does not suit the present state, such as stepping a running session."""

    code = grpc.StatusCode.FAILED_PRECONDITION


class OutOfRange(Error):
    """The tick is outside the session's history."""

    code = grpc.StatusCode.OUT_OF_RANGE


class PermissionDenied(Error):
    """A spectator sent input."""

    code = grpc.StatusCode.PERMISSION_DENIED


class ResourceExhausted(Error):
    """A limit was reached."""

    code = grpc.StatusCode.RESOURCE_EXHAUSTED


class SessionFailed(Error):
    """The session was set aside, for instance because its script raised."""

    code = grpc.StatusCode.ABORTED


class DeadlineExceeded(Error):
    """The call's timeout passed."""

    code = grpc.StatusCode.DEADLINE_EXCEEDED


class Unavailable(Error):
    """No server could take the call."""

    code = grpc.StatusCode.UNAVAILABLE


_CLASSES = {kind.code: kind for kind in Error.__subclasses__()}


def wrong_scene(error: SceneError) -> InvalidArgument:
    return InvalidArgument(str(error), error.problems)


def scene_problems(error: Error) -> Sequence[Problem]:
    """The keys and messages behind a refused scene, if that is what the error is."""
    return error._problems


def to_status(error: Error) -> tuple[str, Metadata]:
    """The message and trailing metadata that carry an error over gRPC."""
    whole = str(error).encode(errors="replace")
    message = whole[:_MESSAGE_BYTES_MAX].decode(errors="ignore")
    if len(whole) > _MESSAGE_BYTES_MAX:
        message += " ..."
    if not error._problems:
        return message, ()
    request = error_details_pb2.BadRequest()
    for problem in error._problems:
        request.field_violations.add(field=problem.key, description=problem.message)
        if request.ByteSize() + len(message.encode()) > _DETAILS_BYTES_MAX:
            del request.field_violations[-1]
            break
    status = status_pb2.Status(code=error.code.value[0], message=message)
    status.details.add().Pack(request)
    return message, ((_DETAILS_KEY, status.SerializeToString()),)


def from_status(failure: grpc.aio.AioRpcError) -> Error:
    request = error_details_pb2.BadRequest()
    if details := (failure.trailing_metadata() or grpc.aio.Metadata()).get(_DETAILS_KEY):
        for detail in status_pb2.Status.FromString(details).details:
            detail.Unpack(request)
    problems = [Problem(item.field, item.description) for item in request.field_violations]
    error = _CLASSES.get(failure.code(), Error)(failure.details() or failure.code().name, problems)
    error.code = failure.code()
    return error
