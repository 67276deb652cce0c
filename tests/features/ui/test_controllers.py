"""Which screens a controller gets, what its stream carries, and seats at a shared screen."""

import asyncio

import pytest

import tailrace
from tailrace import Viewport
from tailrace.script import PressEvent
from tailrace_engine.features.ui.hud import Hud
from tailrace_scene.checks.layout import layout_faults
from tailrace_scene.core.view import ViewSpec
from tailrace_sim.streaming.requested_view import RequestedView, TicketRules, single_frame
from tailrace_sim.streaming.seat_watch import SeatWatch
from tests.features.ui.screens import VIEW, Table, element, screen, solved
from tests.worlds import make_world

PHONE = Viewport(800, 400, controller=True)
PAD = screen(
    element("stick", "move"), element("text", "me", (200, 0)), name="pad", device="controller"
)


def shown(*screens):
    return [solved(*screens, viewport=viewport).variants for viewport in (VIEW, PHONE)]


def test_a_scene_that_names_no_device_gives_a_controller_all_its_screens():
    display, controller = shown(screen(), screen(name="sticks", touch_only=True))
    assert (list(display), list(controller)) == (["hud"], ["hud", "sticks"])


def test_with_a_screen_for_controllers_they_get_only_that_and_what_they_must_answer():
    display, controller = shown(
        screen(),
        PAD,
        screen(name="clock", device="any"),
        screen(name="pause", modal=True),
        screen(name="lobby", modal=True, device="display"),
        screen(name="vote", modal=True),
        screen(name="vote", modal=True, variant="small", device="controller"),
    )
    assert list(display) == ["hud", "clock", "pause", "lobby", "vote"]
    assert list(controller) == ["pad", "clock", "pause", "vote"]
    assert (display["vote"], controller["vote"]) == ("default", "small")


def test_the_layout_check_looks_at_a_controllers_screens():
    pad = screen(element("stick", "move", (300, 0)), device="controller")
    (fault,) = layout_faults(make_world(screens=[pad]).scene)
    assert "leaves the screen on Small phone, as a controller (320x568)" in fault.message


def test_a_controller_is_woken_only_by_its_own_screens_and_sounds():
    table = Table(
        screen(element("text", "score")), PAD, viewport=PHONE, sounds={"beep": {"synth": {}}}
    )
    world, hud = table.scripts, table.world.get(Hud)

    async def wakes(*actions):
        changed, found = asyncio.Event(), []
        watch = SeatWatch(ViewSpec(PHONE, 1, "client"), changed)
        for action in lambda: None, *actions:
            action()
            table.step()
            watch(table.world, table.world.view())
            await asyncio.sleep(0)
            found.append(changed.is_set())
            changed.clear()
        return found, [voice.player for voice in watch.latest.sounding.voices]

    actions = {
        lambda: None: False,
        lambda: world.hud.set_text("score", 1): False,
        lambda: world.players[2].hud.set_text("me", "two"): False,
        lambda: table.send(stick={"name": "move", "x": 1}): False,
        lambda: world.audio.play("beep"): False,
        lambda: world.audio.play("beep", player=2): False,
        lambda: world.players[1].hud.set_text("me", "one"): True,
        lambda: world.audio.play("beep", player=1): True,
    }
    assert asyncio.run(wakes(*actions)) == ([True, *actions.values()], [1])
    assert world.players[1].stick("move") == (1, 0)
    assert not hud.changes(1).sticks


def test_a_seat_at_a_shared_screen_points_by_the_shared_view_and_keeps_its_own_limits():
    viewport = Viewport(800, 400, shared=True)
    table = Table(screen(element("button", "go")), viewport=viewport, camera={"height": 10})
    player = table.scripts.players[1]
    player.camera.position = 50, 50
    table.step()
    assert table.point("down", 440, 200)[0].position == player.pointers[0] == pytest.approx((1, 0))
    assert table.send(press={"element": "go"}) == [PressEvent(1, "go")]
    player.hud.enable("go", False)
    assert table.send(press={"element": "go"}) == []


def test_a_ticket_cannot_look_past_its_seats_screens_as_another_kind_of_viewer():
    def view(viewport):
        return RequestedView(None, viewport, False, "drawn", TicketRules(2, frozenset()))

    assert view(Viewport(800, 400, shared=True)).current()[1] == ViewSpec(VIEW, 2)
    with pytest.raises(tailrace.PermissionDenied, match="gives a controller no frames"):
        asyncio.run(single_frame(None, None, view(PHONE), 0))


def test_the_sdk_joins_as_a_controller_types_and_presses_a_row(tailrace_client, tmp_path):
    levels = element("list", "levels", (0, 100), rows=["a", ["b", 2]], pressable=True)
    scene = {
        "format": 1,
        "screens": [screen(element("input", "chat"), levels, device="controller")],
    }
    session = tailrace_client.create_session(tailrace_client.put_scene(scene), mode="stepped")
    viewer = session.join(PHONE)
    viewer.type("chat", "héllo\n\ud800")
    viewer.press("levels", row=1)
    digest = session.step(1).digest
    layout = viewer.layout()
    assert layout.viewport.controller
    assert layout.elements["chat"].text == "héllo \ufffd"
    assert layout.elements["levels"].rows == (("a",), ("b", "2"))
    session.save(tmp_path / "run.trec")
    assert (
        tailrace_client.open_recording(tmp_path / "run.trec", mode="stepped").state().digest
        == digest
    )
    with pytest.raises(tailrace.FailedPrecondition, match="a controller gets no video"):
        next(viewer.frames())
    with pytest.raises(tailrace.InvalidArgument, match="at most 1024 characters"):
        viewer.type("chat", "x" * 1025)
    with pytest.raises(tailrace.InvalidArgument, match='did you mean "chat"'):
        viewer.type("caht", "x")
