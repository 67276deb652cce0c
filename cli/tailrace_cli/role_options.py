"""The options that every role takes, and the Role that they make."""

import dataclasses
import functools
import inspect
import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from tailrace_cli import options
from tailrace_cli.errors import UserError

if TYPE_CHECKING:
    from tailrace_runtime.serving.role import Listen, Role
    from tailrace_runtime.serving.security import Security


def setting(variable: str, text: str, metavar: str | None = None, **keys: Any) -> Any:
    return Option(metavar=metavar, envvar=f"TAILRACE_{variable}", help=text, **keys)


def _security_setting(variable: str, text: str, metavar: str) -> Any:
    return setting(variable, text, metavar, rich_help_panel="Security")


@dataclass(frozen=True)
class RoleOptions:
    advertise: Annotated[
        str | None,
        setting("ADVERTISE", "Where others reach it, if not where it listens.", "ADDRESS"),
    ] = None
    redis: Annotated[str, setting("REDIS", "The cluster's Redis.", "URL")] = (
        "redis://127.0.0.1:6379"
    )
    metrics: Annotated[
        str | None, setting("METRICS", "Serve /metrics, /healthz and /readyz here.", "HOST:PORT")
    ] = None
    log_format: Annotated[
        Literal["text", "json"], setting("LOG_FORMAT", "Of the lines on stderr.")
    ] = "text"
    secret_file: options.SecretFile = None
    revoked: Annotated[
        str, _security_setting("REVOKED", "Refuse the tokens of these names.", "NAME,...")
    ] = ""
    tls_cert: Annotated[
        Path | None, _security_setting("TLS_CERT", "Serve TLS with this PEM chain.", "FILE")
    ] = None
    tls_key: Annotated[
        Path | None, _security_setting("TLS_KEY", "The certificate's key.", "FILE")
    ] = None
    tls_ca: Annotated[
        Path | None,
        _security_setting("TLS_CA", "Who signed the other roles' certificates.", "FILE"),
    ] = None
    tls_name: Annotated[
        str, _security_setting("TLS_NAME", "The name in them, if not the advertised hosts.", "NAME")
    ] = ""
    insecure: Annotated[
        bool,
        Option(
            "--insecure",
            envvar="TAILRACE_INSECURE",
            help="Listen beyond loopback with no secret.",
            rich_help_panel="Security",
        ),
    ] = False
    as_json: Annotated[
        bool, Option("--json", help="Print its address as JSON, once it is ready.")
    ] = False

    def role(self, name: str, listen: str) -> "Role":
        """This also starts the process's log, its metrics and its traces."""
        from tailrace_runtime.serving.logs import start_logging
        from tailrace_runtime.serving.monitor import Health, serve_monitor
        from tailrace_runtime.serving.role import Role
        from tailrace_runtime.serving.tracing import start_tracing
        from tailrace_runtime.store.url import passwords_in

        security, health, ready = self._security(name), Health(), {}
        listening = self._allowed(listen, security)
        secrets = *security.keyring.secrets, *passwords_in(self.redis)
        start_logging(name, self.log_format, secrets)
        start_tracing(name)
        if self.metrics:
            monitored = self._allowed(self.metrics, security)
            serve_monitor(listener := monitored.open_socket(), health)
            ready["metrics"] = f"http://{monitored.host}:{listener.getsockname()[1]}/metrics"
        # Whoever started us may read one line and no more, so scripts' prints go to stderr.
        results = os.fdopen(os.dup(sys.stdout.fileno()), "w")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        sys.stdout = sys.stderr

        def on_ready(address: str, bound: str) -> None:
            line = json.dumps({"address": address, "listen": bound, **ready})
            print(line if self.as_json else address, file=results, flush=True)

        return Role(listening, self.advertise, self.redis, on_ready, security, health)

    def _allowed(self, text: str, security: "Security") -> "Listen":
        from tailrace_runtime.serving.role import Listen

        listen = Listen.parse(text)
        if not (listen.is_loopback or security.keyring.secrets or self.insecure):
            raise UserError(
                f"anyone who can reach {text} could use this server. Set TAILRACE_SECRET, which "
                "`tailrace secret` makes, or give --insecure"
            )
        return listen

    def _security(self, name: str) -> "Security":
        from tailrace.contract.channels import Tls, read_pem
        from tailrace_runtime.serving.keyring import Keyring
        from tailrace_runtime.serving.security import Certificate, Security

        if (self.tls_cert is None) != (self.tls_key is None):
            raise UserError("--tls-cert and --tls-key go together")
        revoked = [text.strip() for text in self.revoked.split(",")]
        keyring = Keyring(options.secrets_given(self.secret_file), revoked)
        if self.tls_cert is None or self.tls_key is None:
            certificate = None
        else:
            certificate = Certificate(self.tls_cert, self.tls_key)
        authority = read_pem(self.tls_ca) if self.tls_ca else None
        # A gateway may serve browsers TLS in front of a cluster that has none.
        has_tls = authority or self.tls_name or (certificate and name != "gateway")
        return Security(keyring, certificate, Tls(authority, self.tls_name) if has_tls else None)


def with_role_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command RoleOptions' fields as options, and them as its first argument."""
    fields = dataclasses.fields(RoleOptions)
    _, first, *own = inspect.signature(command).parameters.values()
    shared = [
        first.replace(name=field.name, default=field.default, annotation=field.type)
        for field in fields
    ]

    @functools.wraps(command, assigned=("__name__", "__doc__"))
    def run(**given: Any) -> None:
        command(RoleOptions(**{field.name: given.pop(field.name) for field in fields}), **given)

    parameters = [first, *shared, *own]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
