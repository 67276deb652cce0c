"""Tickets: tokens for one role in one session."""

from tailrace.contract.tokens import Grant, unique_id

TICKET_LIFE_S = 86_400
_CALLS_PER_SECOND = 100


def ticket_for(
    issuer: Grant,
    session_id: str,
    expires: int,
    *,
    spectate: bool = False,
    player: int = 0,
    name: str = "",
    user: str = "",
) -> Grant:
    """It has its issuer's name, so revoking that revokes it, and expires no later."""
    return Grant(
        sub=issuer.sub or "anyone",
        scope="spectator" if spectate else "player",
        exp=min(expires, issuer.exp or expires),
        calls_per_second=_CALLS_PER_SECOND,
        session=session_id,
        player=player,
        name=name,
        user=user,
        jti=unique_id(),
        via=issuer.fingerprint if issuer.sub else "",
    )
