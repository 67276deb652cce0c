"""The cluster's secrets, and the tokens that they vouch for."""

import base64
import functools
import hmac
import time
from collections.abc import Collection, Iterator, Sequence

from tailrace.contract.errors import InvalidArgument, Unauthenticated
from tailrace.contract.tokens import ALGORITHM, Grant
from tailrace_runtime.revocations import Revocations

SERVER = "server"
"""The scope of the cluster's own processes."""
ANYONE = Grant.model_construct(sub="", scope=f"administer {SERVER}")
"""Every caller, in a cluster that has no secret."""

_TOKEN_LENGTH_MAX = 4096


def expired(grant: Grant) -> Unauthenticated:
    return Unauthenticated(f"the {'ticket' if grant.session else 'token'} has expired")


def token_subject(fingerprint: str) -> str:
    return f"token {fingerprint}"


def name_subject(name: str) -> str:
    return f"name {name}"


def user_subject(issuer: str, user: str) -> str:
    """The issuer is the name of the token in whose sessions it counts, or empty for all."""
    return f"user {issuer},{user}"


def subjects_of(grant: Grant) -> tuple[str, ...]:
    """What can be revoked to refuse a token: its name, itself, and the token that made it."""
    return name_subject(grant.sub), *map(token_subject, (grant.fingerprint, grant.via))


class Keyring:
    """Signs and verifies tokens. With no secrets, it lets anyone do anything."""

    def __init__(self, secrets: Sequence[str] = (), revoked: Collection[str] = ()) -> None:
        self.secrets = secrets
        self._revoked = frozenset(map(name_subject, revoked))
        self.revocations = Revocations()
        """Those that were made while the cluster ran. `Members` keeps them up to date."""
        self._decoded = functools.lru_cache(4096)(self._decode)

    def sign(self, grant: Grant) -> str:
        return grant.signed(self.secrets[0]) if self.secrets else ""

    def server_token(self) -> str:
        return self.sign(Grant(sub=SERVER, scope=SERVER))

    def verify(self, token: str) -> Grant:
        if not self.secrets:
            return ANYONE
        if not token:
            raise Unauthenticated("this server needs a token, or a link that has one")
        grant = self.read(token)
        if grant.exp is not None and grant.exp <= time.time():
            raise expired(grant)
        self.check_not_revoked(grant)
        return grant

    def read(self, token: str) -> Grant:
        """The claims of a token that has this cluster's signature, even if it is no longer good."""
        return self._decoded(token[:_TOKEN_LENGTH_MAX])

    def check_not_revoked(self, grant: Grant) -> None:
        if grant.has(SERVER) or not (self._revoked or self.revocations):
            return
        if self.refuses(subjects_of(grant)) or self.bars(grant.sub, grant.user):
            raise Unauthenticated(f"the {'ticket' if grant.session else 'token'} has been revoked")

    def refuses(self, subjects: Sequence[str]) -> bool:
        return any(it in self._revoked or it in self.revocations for it in subjects)

    def bars(self, issuer: str, user: str) -> bool:
        """Whether a user may not join the sessions of the token of that name."""
        return bool(user) and any(user_subject(it, user) in self.revocations for it in ("", issuer))

    def completions(self, unsigned: str) -> Iterator[str]:
        """The tokens that have this header and these claims: one for each secret."""
        for secret in self.secrets:
            signature = hmac.digest(secret.encode(), unsigned.encode(), "sha256")
            yield f"{unsigned}.{base64.urlsafe_b64encode(signature).decode().rstrip('=')}"

    def _decode(self, token: str) -> Grant:
        import jwt  # slow to load, and not needed without a secret

        for secret in self.secrets:
            try:
                # Expiry is checked at each use, and `iat` may come from a clock that is fast.
                claims = jwt.decode(
                    token, secret, [ALGORITHM], {"verify_exp": False, "verify_iat": False}
                )
                return Grant.checked(**claims)
            except jwt.InvalidSignatureError:
                continue
            except (jwt.InvalidTokenError, InvalidArgument, UnicodeError) as error:
                raise Unauthenticated(f"the token cannot be used: {error}") from None
        raise Unauthenticated("the token was not signed with this cluster's secret")
