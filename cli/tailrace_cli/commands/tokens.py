"""`tailrace secret` and `tailrace token`: making a cluster's credentials."""

import re
import secrets
from typing import Annotated, cast

import typer

from tailrace_cli import options
from tailrace_cli.errors import UserError

_UNITS_S = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def secret() -> None:
    """Print a new secret, for TAILRACE_SECRET. Every process of a cluster needs the same."""
    print(new_secret())


def token(
    name: Annotated[str, typer.Argument(help="Tokens of one name share sessions and limits.")],
    scope: Annotated[
        list[str],
        typer.Option(metavar="SCOPE", help="administer, play, preview or author. May be repeated."),
    ],
    expires_in: Annotated[
        str | None, typer.Option(metavar="TIME", help="Such as 12h or 90d. By default, never.")
    ] = None,
    sessions: Annotated[
        int | None, typer.Option(min=0, help="At one time. By default, any number.")
    ] = None,
    calls_per_second: Annotated[
        float | None, typer.Option(min=0, help="Each preview is a call.")
    ] = None,
    upload_mib_per_hour: Annotated[
        float | None, typer.Option(min=0, help="Scenes and recordings.")
    ] = None,
    secret_file: options.SecretFile = None,
) -> None:
    """Print an API token, signed with TAILRACE_SECRET. No server is asked."""
    from tailrace.contract.tokens import Scope, make_token

    if not (given := options.secrets_given(secret_file)):
        raise UserError("set TAILRACE_SECRET to the cluster's secret, or give --secret-file")
    print(
        make_token(
            given[0],
            name,
            cast(list[Scope], " ".join(scope).replace(",", " ").split()),
            expires_in_s=None if expires_in is None else _seconds(expires_in),
            sessions=sessions,
            calls_per_second=calls_per_second,
            upload_mib_per_hour=upload_mib_per_hour,
        )
    )


def _seconds(text: str) -> float:
    if not (parts := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhd])", text.strip().lower())):
        raise UserError(f'--expires-in takes a time such as 30s, 15m, 12h or 90d, not "{text}"')
    return float(parts[1]) * _UNITS_S[parts[2]]
