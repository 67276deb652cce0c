"""What Compose and Kubernetes would run, as plain processes on the hosts of a private network."""

import json
import re
import runpy
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pytest
import trustme
import yaml

from tailrace._stack.private_redis import redis_program
from tailrace_runtime.jit.cache import user_cache
from tests.deploy import manifests
from tests.deploy.manifests import DEPLOY, HOST, image_instructions, of_kind, tool
from tests.deploy.network import Host
from tests.served import until

_SECRETS = {
    ("tailrace", "secret"): manifests.SECRET,
    ("tailrace", "redis-password"): manifests.REDIS_PASSWORD,
}


@dataclass
class Container:
    image: str
    arguments: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    writable: list[str] = field(default_factory=list)
    readable: dict[str, object] = field(default_factory=dict)
    probes: list[list[str]] = field(default_factory=list)
    """Commands that succeed in a healthy one."""
    urls: list[str] = field(default_factory=list)
    """And addresses that answer another host."""


def make_certificate(folder):
    authority = trustme.CA()
    issued = authority.issue_cert(HOST)
    folder.mkdir()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    issued.cert_chain_pems[0].write_to_path(folder / "cert.pem")
    issued.private_key_pem.write_to_path(folder / "key.pem")
    return folder


def from_compose(service, tls):
    volumes = service.get("volumes", ())
    binds = {item["target"]: item["source"] for item in volumes if item["type"] == "bind"}
    return Container(
        service["image"],
        service["command"],
        service.get("environment", {}),
        [item.partition(":")[0] for item in service.get("tmpfs", ())]
        + [item["target"] for item in volumes if item["type"] == "volume"],
        {path: tls if source == str(DEPLOY / "tls") else source for path, source in binds.items()},
        [service["healthcheck"]["test"][1:]] if "healthcheck" in service else [],
    )


def from_pod(objects, pod, address, index=0):
    """One of the pod's containers."""
    container = pod["spec"]["containers"][index]
    environment = {}

    def expanded(text):
        return re.sub(r"\$\((\w+)\)", lambda match: environment[match[1]], text)

    for source in container.get("envFrom", ()):
        environment |= of_kind(objects, "ConfigMap")[source["configMapRef"]["name"]]["data"]
    for variable in container["env"]:
        match variable:
            case {"valueFrom": {"secretKeyRef": {"name": name, "key": key}}}:
                value = _SECRETS[name, key]
            case {"valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}:
                value = address
            case _:
                value = expanded(variable["value"])
        environment[variable["name"]] = value
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    probes = [container[f"{kind}Probe"] for kind in ("startup", "liveness", "readiness")]
    gets = [probe["httpGet"] for probe in probes if "httpGet" in probe]
    return Container(
        container["image"],
        list(map(expanded, [*container.get("command", ()), *container["args"]])),
        environment,
        [it["mountPath"] for it in container["volumeMounts"] if not it.get("readOnly")],
        probes=[probe["exec"]["command"] for probe in probes if "exec" in probe],
        urls=[f"http://{address}:{ports[get['port']]}{get['path']}" for get in gets],
    )


def controller_settings():
    """What the manual asks for in the ingress controller's own ConfigMap."""
    manual = (manifests.CLONE / "docs/operations/deploying.md").read_text()
    return yaml.safe_load(re.search(r"ConfigMap needs:\s+```yaml\n(.*?)```", manual, re.S)[1])


def from_ingress(objects, tls):
    """A plain nginx, with each annotation's directive only where F5's controller would put it.

    That is by its template, internal/configs/version1/nginx.ingress.tmpl.
    """
    ingress = of_kind(objects, "Ingress")["tailrace"]
    annotations = ingress["metadata"]["annotations"]
    notes = {key.removeprefix("nginx.org/"): value for key, value in annotations.items()}
    grpc, websocket = notes.pop("grpc-services"), notes.pop("websocket-services")
    for_http = " ".join(f"{key.replace('-', '_')} {value};" for key, value in notes.items())
    for_grpc = " ".join(
        f"grpc_{key.replace('-', '_')} {notes[f'proxy-{key}']};"
        for key in ("read-timeout", "send-timeout", "buffer-size")
    )
    upgrade = "proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade;"
    (rule,) = ingress["spec"]["rules"]
    locations = []
    for path in rule["http"]["paths"]:
        backend = path["backend"]["service"]
        service = of_kind(objects, "Service")[name := backend["name"]]
        ports = {port["name"]: port["port"] for port in service["spec"]["ports"]}
        target = f"{name}:{ports[backend['port']['name']]}"
        if name == grpc:
            body = f"{for_grpc} grpc_pass {target};"
        else:
            body = f"{for_http} proxy_pass http://{target}; proxy_set_header Host $host;"
        locations.append(f"location {path['path']} {{ {body} {upgrade * (name == websocket)} }}")
    settings = controller_settings()
    uses = "client_body", "proxy", "fastcgi", "scgi", "uwsgi"
    (tls / "nginx.conf").write_text(f"""
        daemon off; pid /tmp/pid; events {{}}
        http {{
            access_log off; proxy_http_version 1.1;
            {" ".join(f"{use}_temp_path /tmp/{use};" for use in uses)}
            {settings["http-snippets"]}
            server {{
                listen 443 ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
                http2 {"on" if settings["http2"] == "true" else "off"};
                {" ".join(locations)}
            }}
        }}
    """)
    command = ["nginx", "-e", "stderr", "-c", "/tls/nginx.conf"]
    return Container("nginx", command, writable=["/tmp"], readable={"/tls": tls})


def tailrace_image():
    """Its entry point, variables and files. This machine's Python stands in for the image's."""
    runpy.run_path(str(DEPLOY / "compile_kernels.py"))
    entry_point = json.loads(*image_instructions("ENTRYPOINT"))
    variables = dict(line.split("=", 1) for line in image_instructions("ENV"))
    del variables["PATH"]
    files = {entry_point[0]: DEPLOY / "entrypoint.sh"}
    files["/opt/tailrace/cache/tailrace/kernels"] = user_cache().folders[0]
    return entry_point, variables, files


def nginx_program():
    program = Path(tool("nginx")).resolve()
    printed = subprocess.run([program, "-v"], capture_output=True, text=True).stderr
    if tuple(map(int, re.findall(r"\d+", printed)[:2])) < (1, 28):
        pytest.skip(f"{program} is older than the image's nginx, 1.28")
    return program


class Running:
    def __init__(self, network, name, container):
        self.container, self.image = container, container.image.partition(":")[0]
        self._command, variables, files = container.arguments, {}, {}
        if self.image == "tailrace":
            entry_point, variables, files = tailrace_image()
            self._command = [*entry_point, *container.arguments]
        elif self.image == "nginx":
            program = nginx_program()
            files = {str(program.parents[1]): program.parents[1]}  # it has its own libraries
            # As one process, so that no worker of it outlives the test.
            self._command = [program, "-g", "master_process off;", *container.arguments[1:]]
        else:
            assert (self.image, container.arguments[0]) == ("redis", "redis-server")
            self._command = [redis_program(), *container.arguments[1:]]
        files |= container.readable
        variables |= container.environment
        self.host = Host(network, name, container.writable, files, variables)
        if container.image.startswith("nginx:"):
            resolver = self.host.start(
                sys.executable, "-S", Path(__file__).with_name("resolver.py")
            )
            assert resolver.stdout.readline(), self.host.log()

    def start(self):
        self.process = self.host.start(*self._command)

    def await_healthy(self):
        if self.image == "tailrace":  # it prints its address once it is ready
            assert self.process.stdout.readline(), self.host.log()

        def passes(probe):
            assert self.process.poll() is None, self.host.log() + self.process.stdout.read()
            return self.host.run(*probe).returncode == 0

        assert self.process.poll() is None, self.host.log()
        for probe in self.container.probes:
            until(lambda probe=probe: passes(probe))

    def await_clean_exit(self):
        assert self.process.wait(20) == 0, self.host.log()
        assert not [text for text in (*_SECRETS.values(), "Traceback") if text in self.host.log()]
