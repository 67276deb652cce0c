"""The files of deploy/, as their own tools resolve them."""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import yaml

CLONE = Path(__file__).parents[2]
DEPLOY = CLONE / "deploy"
SECRET = "not-a-real-secret-and-only-for-these-tests"
REDIS_PASSWORD = "not-a-real-password"
HOST = "tailrace.test"
DOT_ENV = {"TAILRACE_SECRET": SECRET, "REDIS_PASSWORD": REDIS_PASSWORD, "PUBLIC_HOST": HOST}
PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"], "/usr/sbin", "/sbin"])


def tool(name):
    if not (found := shutil.which(name, path=PATH)):
        pytest.skip(f"{name} is not installed; `make setup-dev` gets it if micromamba is")
    return found


def compose_config(*files, **variables):
    options = [text for file in files for text in ("--file", DEPLOY / file)]
    line = [tool("docker-compose"), "--env-file", os.devnull, *options, "config", "--format=json"]
    return subprocess.run(line, env=variables, capture_output=True, text=True)


def compose(*files, **variables):
    run = compose_config(*files, **DOT_ENV | variables)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


@functools.cache
def kubernetes(overlay, *components):
    """An overlay's objects, after the edits that the manual asks for."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(DEPLOY / "kubernetes", Path(folder) / "kubernetes")
        site = copy / "overlays/cpu/kustomization.yaml"
        text = site.read_text().replace("tailrace.example.com", HOST)
        for name in components:
            text = text.replace(f"# - ../../components/{name}", f"  - ../../components/{name}")
        site.write_text(text)
        built = subprocess.check_output([tool("kustomize"), "build", copy / "overlays" / overlay])
    return list(yaml.safe_load_all(built))


def of_kind(objects, *kinds):
    return {item["metadata"]["name"]: item for item in objects if item["kind"] in kinds}


def pods(objects):
    workloads = of_kind(objects, "StatefulSet", "Deployment")
    return {name: workload["spec"]["template"] for name, workload in workloads.items()}


def selects(selector, labels):
    expressions = selector.get("matchExpressions", ())
    assert all(item["operator"] == "In" for item in expressions)
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        labels.get(item["key"]) in item["values"] for item in expressions
    )


def may_connect(objects, source, target, port):
    """By the network policies. Each end is a workload's name, or else another namespace's."""
    labels = {name: pod["metadata"]["labels"] for name, pod in pods(objects).items()}
    policies = [policy["spec"] for policy in of_kind(objects, "NetworkPolicy").values()]

    def is_peer(peer, name):
        ((kind, selector),) = peer.items()
        if name in labels:
            return kind == "podSelector" and selects(selector, labels[name])
        namespace = {"kubernetes.io/metadata.name": name}
        return kind == "namespaceSelector" and selects(selector, namespace)

    def allows(own, other, direction, side):
        applied = [
            policy
            for policy in policies
            if own in labels
            and selects(policy["podSelector"], labels[own])
            and direction.title() in policy["policyTypes"]
        ]
        return not applied or any(
            port in [item["port"] for item in rule["ports"]]
            and any(is_peer(peer, other) for peer in rule[side])
            for policy in applied
            for rule in policy.get(direction, ())
        )

    return allows(source, target, "egress", "to") and allows(target, source, "ingress", "from")


def image_instructions(word):
    """The arguments of each such instruction in the Dockerfile's last stage."""
    stage = (DEPLOY / "Dockerfile").read_text().rpartition("\nFROM ")[2]
    return re.findall(rf"^{word} (.*)", stage, re.M)
