"""The view that a request for frames asks for, and the drawing of a single frame."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from tailrace.contract.errors import FailedPrecondition, InvalidArgument, PermissionDenied
from tailrace.contract.wire import hud_mode_from_wire, viewport_from_wire
from tailrace.v1 import session_pb2, view_pb2
from tailrace_engine.world import World
from tailrace_scene.core.view import HudMode, Viewport, ViewSpec
from tailrace_sim.sessions.seats import Viewer
from tailrace_sim.sessions.session import Session
from tailrace_sim.streaming.worker_link import DrawRequest, DrawResult
from tailrace_sim.streaming.worker_pool import WorkerPool

Content = Literal["video", "controller", "shared seat"]


@dataclass(frozen=True)
class TicketRules:
    """What keeps a ticket's holder from seeing what a modal screen hides."""

    player: int
    """The seat that the ticket is for, or 0. Its screens show even while the holder spectates."""
    backdrops: frozenset[str]
    """The scene's elements that none of the viewport's own may stand in for."""


@dataclass(frozen=True)
class RequestedView:
    """Whose screen a frame is for: a viewer's, which may change, or a fixed one."""

    viewer: Viewer | None
    fixed: Viewport
    debug: bool
    hud: HudMode
    ticket: TicketRules | None

    @classmethod
    async def resolve(
        cls, session: Session, message: session_pb2.View, ticket: TicketRules | None
    ) -> "RequestedView":
        hud = hud_mode_from_wire(message.hud)
        if message.HasField("viewer"):
            await session.wait_for([message.viewer])
            viewer = session.seats.find(message.viewer.viewer_id)
            return cls(viewer, viewer.viewport, message.debug, hud, ticket)
        if not message.HasField("viewport"):
            raise InvalidArgument("a view needs a viewer or a viewport")
        return cls(None, viewport_from_wire(message.viewport), message.debug, hud, ticket)

    @property
    def is_ticket_spectator(self) -> bool:
        """Whether the caller came by a ticket, and has no seat."""
        return self.ticket is not None and not (self.viewer and self.viewer.player)

    @property
    def content(self) -> Content:
        """What a Watch stream of it carries."""
        viewport = self.viewer.viewport if self.viewer else self.fixed
        if not viewport.controller:
            return "shared seat" if viewport.shared and self.hud == "client" else "video"
        if self.hud != "client":
            raise FailedPrecondition(
                "a controller gets no video; ask for a single frame or a layout"
            )
        return "controller"

    def current(self) -> tuple[int, ViewSpec]:
        """The version of the viewport, and the view as it is now."""
        version, viewport = self.viewer.viewports[-1] if self.viewer else (0, self.fixed)
        player = self.viewer.player if self.viewer else 0
        if (ticket := self.ticket) is not None:
            player = player or ticket.player
            if ticket.player and viewport.shared:
                viewport = replace(viewport, shared=False)
            if ticket.backdrops & viewport.elements.keys():
                own = {
                    key: at for key, at in viewport.elements.items() if key not in ticket.backdrops
                }
                viewport = replace(viewport, elements=own)
        return version, ViewSpec(viewport, player, self.hud)

    def chunks(
        self, drawn: DrawResult, encoding: view_pb2.Encoding.ValueType, tick: int, version: int
    ) -> Iterator[view_pb2.Frame]:
        """A drawn picture as Frame messages."""
        for index, chunk in enumerate(drawn.chunks, 1):
            yield view_pb2.Frame(
                tick=tick,
                width=drawn.size[0],
                height=drawn.size[1],
                art_rect=drawn.art_rect,
                encoding=encoding,
                data=chunk,
                more=index < len(drawn.chunks),
                key_frame=drawn.key_frame,
                viewport_version=version,
                input_sequence=self.viewer.sequence_at(tick) if self.viewer else 0,
            )


def checked_encoding(given: view_pb2.Encoding.ValueType) -> view_pb2.Encoding.ValueType:
    if given not in view_pb2.Encoding.values():
        raise InvalidArgument(f"there is no encoding {given}")
    return given or view_pb2.ENCODING_PNG


async def single_frame(
    workers: WorkerPool,
    session: Session,
    view: RequestedView,
    encoding: view_pb2.Encoding.ValueType,
) -> Iterator[view_pb2.Frame]:
    """Draw the session's current tick, and return the frame in chunks."""
    if encoding == view_pb2.ENCODING_H264:
        raise InvalidArgument("H.264 is for Watch; a single frame is PNG, JPEG or raw")
    version, view_spec = view.current()
    if view.ticket is not None and view_spec.viewport.controller:
        # It would show what the displays' modal screens hide.
        raise PermissionDenied("a ticket gives a controller no frames")
    runner = session.runner
    snapshot = await (runner.debug_snapshot() if view.debug else runner.call(World.snapshot))
    request = DrawRequest(session.world_key, snapshot, view_spec, checked_encoding(encoding))
    return view.chunks(await workers.draw(request), request.encoding, snapshot.tick, version)
