"""Takes checkpoints often enough that another server could soon replay all the live sessions."""

from collections.abc import Iterable

from tailrace_sim.sessions.session import Session

_REPLAY_S = 1.4  # for all of them, at the most
_LOAD_AIMED_AT = 0.6  # by autoscaling. Past it, checkpoints give way to ticks.


def pace_checkpoints(sessions: Iterable[Session]) -> None:
    """Those with the most to replay go first, which spreads the checkpoints out in time."""
    live = [session for session in sessions if session.runner.ticking]
    load = sum(session.running_load for session in live) + 1e-3
    allowed_s = _REPLAY_S * max(load / _LOAD_AIMED_AT, 1) ** 2
    replay_s = {it: it.runner.tick_s * it.journal.ticks_since_checkpoint for it in live}
    excess_s = sum(replay_s.values()) - allowed_s
    for session in live:
        session.journal.space_checkpoints(allowed_s / load, session.meta.period)
    for session in sorted(live, key=replay_s.__getitem__, reverse=True):
        if excess_s <= 0:
            break
        if session.journal.ask_for_checkpoint(session.meta.period):
            excess_s -= replay_s[session]
