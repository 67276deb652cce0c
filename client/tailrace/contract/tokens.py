"""Tokens and tickets: JSON Web Tokens that a cluster's secret signs."""

import hashlib
import math
import time
import uuid
from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tailrace.contract.errors import InvalidArgument
from tailrace_scene.core import limits
from tailrace_scene.core.normal_names import normal
from tailrace_scene.core.problems import unknown
from tailrace_scene.core.values import check_name

Scope = Literal["administer", "play", "preview", "author"]

ALGORITHM = "HS256"
SECRET_LENGTH_MIN = 32  # RFC 7518 asks for a key as long as the hash
_LIFE_MAX_S = 30 * 366 * 86_400

Limit = Annotated[float, Field(ge=0, le=limits.NUMBER_MAX)]


class Grant(BaseModel):
    """A token's claims. A limit that is None is no limit, and one of 0 allows nothing."""

    model_config = ConfigDict(
        frozen=True, defer_build=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    sub: Annotated[str, Field(min_length=1, max_length=limits.NAME_LENGTH_MAX)]
    """Its name. Tokens of one name share their sessions and their limits."""
    scope: str
    """With spaces between. A ticket's is its role, "player" or "spectator"."""
    exp: int | float | None = None
    sessions: Annotated[int, Field(ge=0, le=limits.NUMBER_MAX)] | None = None
    calls_per_second: Limit | None = None
    upload_mib_per_hour: Limit | None = None
    session: str = ""
    """The only one that a ticket opens."""
    player: Annotated[int, Field(ge=0, le=limits.PLAYERS_MAX)] = 0
    """The only seat that a ticket opens."""
    name: str = ""
    user: str = ""
    """The name and the user of a ticket's holder."""
    jti: str = ""
    """Makes it unlike any other, so that it can be revoked alone."""
    via: str = ""
    """The fingerprint of the token that made a ticket."""

    @classmethod
    def checked(cls, /, **claims: object) -> Self:
        try:
            return cls.model_validate(claims)
        except ValidationError as error:
            first = error.errors()[0]
            claim = "name" if first["loc"] == ("sub",) else first["loc"][0]
            raise InvalidArgument(f"a token's {claim}: {first['msg'].lower()}") from None

    def has(self, *scopes: str) -> bool:
        """Whether it has at least one of these scopes."""
        return any(scope in scopes for scope in self.scope.split())

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()[:24]

    @property
    def author(self) -> str:
        """Its name if what it uploads is private, and otherwise empty."""
        return self.sub if self.has("author") and not self.has("administer") else ""

    def signed(self, secret: str) -> str:
        import jwt  # slow to load, and most clients never sign

        return jwt.encode(self.model_dump(exclude_defaults=True), secret, ALGORITHM)


def unique_id() -> str:
    return uuid.uuid4().hex[-15:]


def check_owner(name: str) -> None:
    """An owner's name starts their scenes' names, and so their addresses."""
    try:
        if check_name(name) != normal(name):
            raise ValueError("it is not in the Unicode form NFC")
        if name in (".", "..", "session"):
            raise ValueError("it has another meaning in an address")
    except ValueError as error:
        raise InvalidArgument(f"{name[:80]!r} cannot be an author's name: {error}") from None


def read_secrets(text: str) -> list[str]:
    """Split a list of secrets. The first signs, and the rest are accepted during a rotation."""
    secrets = text.split()
    if not secrets or min(map(len, secrets)) < SECRET_LENGTH_MIN:
        raise InvalidArgument(
            f"a secret has at least {SECRET_LENGTH_MIN} characters and no spaces; "
            "make one with `tailrace secret`"
        )
    return secrets


def expiry(expires_in_s: float) -> int:
    if expires_in_s > _LIFE_MAX_S:
        raise InvalidArgument("the time until it expires must be at most 30 years")
    if not expires_in_s > 0:
        raise InvalidArgument(f"the time until it expires must be above 0, not {expires_in_s}")
    return math.ceil(time.time() + expires_in_s)


def make_token(
    secret: str,
    name: str,
    scopes: Iterable[Scope],
    *,
    expires_in_s: float | None = None,
    sessions: int | None = None,
    calls_per_second: float | None = None,
    upload_mib_per_hour: float | None = None,
) -> str:
    """Return an API token for the cluster that has this secret. No server is asked.

    `scopes` say what it may do. `sessions`, `calls_per_second` and `upload_mib_per_hour` are its
    limits: one that is not given is no limit, and 0 allows nothing. Tokens with the same `name`
    share their sessions and their limits. Without `expires_in_s`, it never expires.
    """
    if "," in name or name != name.strip():
        raise InvalidArgument(
            "a token's name has no comma, and no space at either end, so that --revoked can give it"
        )
    wanted = [scopes] if isinstance(scopes, str) else list(scopes)
    for scope in wanted or [""]:
        if scope not in get_args(Scope):
            raise InvalidArgument(unknown("scope", scope, get_args(Scope)))
    if "author" in wanted:
        check_owner(name)
    grant = Grant.checked(
        sub=name,
        jti=unique_id(),
        scope=" ".join(wanted),
        exp=None if expires_in_s is None else expiry(expires_in_s),
        sessions=sessions,
        calls_per_second=calls_per_second,
        upload_mib_per_hour=upload_mib_per_hour,
    )
    return grant.signed(read_secrets(secret)[0])
