"""Who a joining player is: from their ticket, their hello, or a key that their browser keeps."""

import hashlib
import unicodedata
from dataclasses import replace

from tailrace.contract.errors import InvalidArgument, PermissionDenied
from tailrace.contract.tokens import Grant
from tailrace.v1 import session_pb2
from tailrace_engine.features.saves.leaderboards import GUEST
from tailrace_runtime.serving.keyring import SERVER, Keyring, subjects_of
from tailrace_scene.features.saves.limits import USER_LENGTH_MAX
from tailrace_scene.features.saves.names import player_name
from tailrace_sim.history.records import Identity

BROWSER = "browser:"
_KEY_LENGTH_MIN, _KEY_LENGTH_MAX = 22, 256  # 128 bits in base 64


def identity_of(grant: Grant, hello: session_pb2.Hello) -> Identity:
    return with_token(
        grant, Identity(checked_name(grant.name or hello.name), _user_of(grant, hello))
    )


def with_token(grant: Grant, identity: Identity) -> Identity:
    """The same viewer, whom a kick or a revocation now finds by this token."""
    identity = replace(identity, subjects=() if grant.has(SERVER) else subjects_of(grant))
    if grant.session and (grant.player or grant.user):
        return replace(identity, own_ticket=grant.fingerprint, ticket_expires_s=grant.exp)
    return identity


def is_revoked(keyring: Keyring, creator: str, identity: Identity) -> bool:
    """`creator` is the name of the token that made their session."""
    return keyring.refuses(identity.subjects) or keyring.bars(creator, identity.user)


def _user_of(grant: Grant, hello: session_pb2.Hello) -> str:
    if grant.session and hello.user not in ("", grant.user):
        raise PermissionDenied("only the ticket can say which user its holder is")
    if user := grant.user or hello.user:
        return checked_user(user)
    if not hello.user_key:
        return ""
    if not _KEY_LENGTH_MIN <= len(hello.user_key) <= _KEY_LENGTH_MAX:
        raise InvalidArgument(f"a user_key has {_KEY_LENGTH_MIN} to {_KEY_LENGTH_MAX} characters")
    return BROWSER + hashlib.sha256(hello.user_key.encode()).hexdigest()[:32]


def checked_name(text: str) -> str:
    try:
        return player_name(text)
    except ValueError as error:
        raise InvalidArgument(str(error)) from None


def checked_user(user: str) -> str:
    """A user that a caller names. It is another system's ID, and so is taken exactly as it is."""
    if len(user) > USER_LENGTH_MAX or any(unicodedata.category(it) == "Cc" for it in user):
        raise InvalidArgument(f"a user has at most {USER_LENGTH_MAX} characters, and no controls")
    if user.startswith((BROWSER, GUEST)):
        raise InvalidArgument(f'users that start with "{BROWSER}" or "{GUEST}" cannot be claimed')
    return user
