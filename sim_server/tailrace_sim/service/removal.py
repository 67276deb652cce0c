"""Putting players out: by a kick, or by revoking what let them in."""

import logging

from tailrace.contract.errors import InvalidArgument, NotFound, PermissionDenied, Unauthenticated
from tailrace.contract.tokens import Grant
from tailrace.v1 import player_pb2, session_pb2
from tailrace_runtime.serving.keyring import Keyring, name_subject, token_subject, user_subject
from tailrace_runtime.store.connection import Store
from tailrace_runtime.store.revocations import RevocationStore
from tailrace_scene.core import limits
from tailrace_sim.sessions.identity import BROWSER
from tailrace_sim.sessions.session import Session

log = logging.getLogger(__name__)

_KICKED_KEPT = 256
KICKED = "the player has been removed from the session"


async def kick(
    session: Session, request: session_pb2.KickRequest, keyring: Keyring, store: Store
) -> None:
    """The caller commits the journal."""
    player = request.player
    if not 1 <= player <= session.meta.scene.players:
        raise InvalidArgument(f"the scene has no seat {player}")
    viewer = next((it for it in session.seats.viewers.values() if it.player == player), None)
    if viewer is None:
        if player not in session.seats.seated:
            raise NotFound(f"seat {player} is empty")
        session.seating.unseat(player)
    else:
        # Its ID too, since a viewer that was away when it was kicked would come back as new.
        identity = viewer.identity
        barred = [f"viewer {viewer.id}"] + [identity.user] * identity.user.startswith(BROWSER)
        session.journal.kicked = [*session.journal.kicked, *barred][-_KICKED_KEPT:]
        if identity.own_ticket:
            subject = token_subject(identity.own_ticket)
            await RevocationStore(store, keyring.revocations).revoke(
                subject, identity.ticket_expires_s
            )
        session.seating.leave(viewer)
    log.info("kicked player %d", player, extra={"session": session.id})
    if request.request_id:
        session.journal.remember_request(request.request_id, 0)


async def revoke(
    request: player_pb2.RevokeRequest, caller: Grant, keyring: Keyring, store: Store
) -> None:
    is_administrator, until_s = caller.has("administer"), None
    match request.WhichOneof("subject"):
        case "token":
            if not keyring.secrets:
                raise InvalidArgument("the cluster has no secret, and so no tokens")
            try:
                grant = keyring.read(request.token)
            except Unauthenticated as error:  # the caller's own token is good
                raise InvalidArgument(f"there is nothing to revoke, since {error}") from None
            if not (is_administrator or (grant.session and grant.sub == caller.sub)):
                raise PermissionDenied("this token may revoke only its own tickets")
            subject, until_s = token_subject(grant.fingerprint), grant.exp
        case "name" if request.name:
            if not is_administrator:
                raise PermissionDenied("only an administrator may revoke a name")
            if request.name == caller.sub and not request.lift:
                raise InvalidArgument("a token cannot revoke its own name, as it could not undo it")
            subject = name_subject(request.name[: limits.NAME_LENGTH_MAX])
        case "user" if request.user:
            issuer = "" if is_administrator else caller.sub
            subject = user_subject(issuer, request.user[: limits.NAME_LENGTH_MAX])
        case _:
            raise InvalidArgument("give a token, a name or a user")
    if request.lift:
        await RevocationStore(store, keyring.revocations).lift(subject)
    else:
        await RevocationStore(store, keyring.revocations).revoke(subject, until_s)
    verb = "reinstated" if request.lift else "revoked"
    log.info("%s a %s, for %s", verb, request.WhichOneof("subject"), caller.sub or "anyone")
