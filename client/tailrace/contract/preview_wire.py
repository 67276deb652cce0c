"""Between previews' messages and checked values, for both ends of a call."""

from collections.abc import Iterator
from typing import get_args

import grpc

from tailrace.contract.errors import Error, InvalidArgument, ResourceExhausted, error_of, try_later
from tailrace.contract.wire import (
    chunks,
    json_from_wire,
    json_to_wire,
    viewport_from_wire,
    viewport_to_wire,
)
from tailrace.v1 import preview_pb2
from tailrace_scene.core import limits
from tailrace_scene.preview_spec import (
    DEFAULT_VIEWPORT,
    CameraOverrides,
    Format,
    PreviewSpec,
    read_keys,
)

_NUMBERS: dict[Format, preview_pb2.PreviewFormat.ValueType] = {
    name: preview_pb2.PreviewFormat.Value(f"PREVIEW_FORMAT_{name.upper()}")
    for name in get_args(Format)
}
_FORMATS: dict[int, Format] = {0: "png", **{number: name for name, number in _NUMBERS.items()}}
_CODES = {code.value[0]: code for code in grpc.StatusCode}


def preview_spec_to_wire(spec: PreviewSpec) -> preview_pb2.PreviewRequest:
    """The request for a preview. The caller still has to name its scene or session."""
    return preview_pb2.PreviewRequest(
        viewport=viewport_to_wire(spec.viewport),
        format=_NUMBERS[spec.format],
        tick=spec.tick,
        until_tick=spec.until_tick,
        fps=spec.fps or 0,
        seed=spec.seed,
        camera_json=spec.camera.model_dump_json(exclude_none=True) if spec.camera else "",
        overrides_json=json_to_wire("overrides", dict(spec.overrides)) if spec.overrides else "",
        no_hud=not spec.hud,
        field=spec.field or "",
        quality=spec.quality or 0,
        template=spec.template or "",
    )


def preview_spec_from_wire(request: preview_pb2.PreviewRequest) -> PreviewSpec:
    if request.format not in _FORMATS:
        raise InvalidArgument(f"there is no format {request.format}")
    has_viewport = request.HasField("viewport")
    camera, overrides = (
        json_from_wire(name, text, limits.OVERRIDES_BYTES_MAX) if text else {}
        for name, text in (("camera", request.camera_json), ("overrides", request.overrides_json))
    )
    if not isinstance(overrides, dict):
        raise InvalidArgument("overrides: must be a mapping of names to changes")
    try:
        return PreviewSpec(
            viewport_from_wire(request.viewport) if has_viewport else DEFAULT_VIEWPORT,
            _FORMATS[request.format],
            request.tick,
            request.until_tick if request.HasField("until_tick") else None,
            request.fps or None,
            request.seed,
            None if camera == {} else read_keys(CameraOverrides, camera, "camera"),
            overrides,
            not request.no_hud,
            request.field or None,
            request.quality or None,
            request.template or None,
        )
    except ValueError as error:
        raise InvalidArgument(str(error)) from None


def in_chunks(whole: preview_pb2.PreviewResponse) -> Iterator[preview_pb2.PreviewResponse]:
    """Split a result into messages. One object is reused, so send each before taking the next."""
    for chunk, more in chunks(whole.data):
        whole.data, whole.more = chunk, more
        yield whole


def failure_to_wire(error: Error) -> preview_pb2.PreviewFailure:
    return preview_pb2.PreviewFailure(
        code=error.code.value[0],
        message=str(error).encode(errors="replace").decode(),
        retry_after_s=error.retry_after_s if isinstance(error, ResourceExhausted) else None,
    )


def failure_from_wire(failure: preview_pb2.PreviewFailure) -> Error:
    if failure.HasField("retry_after_s"):
        return try_later(failure.message, failure.retry_after_s)
    return error_of(_CODES[failure.code], failure.message)
