"""The files of deploy/, against their schemas and against what the manual promises."""

import copy
import json
import re
import subprocess
import tomllib
from importlib import resources
from pathlib import Path

import jsonschema
import kubernetes_validate
import pytest
import yaml

from tailrace.v1 import cluster_pb2
from tests.deploy import manifests
from tests.deploy.manifests import CLONE, DEPLOY, kubernetes, may_connect, of_kind, pods, selects

OLDEST_KUBERNETES = "1.30"
PROJECT = tomllib.loads((CLONE / "pyproject.toml").read_text())
IMAGES = {f"tailrace:{PROJECT['project']['version']}", "redis:7.4"}


@pytest.mark.parametrize("file", ["compose.yaml", "compose.gpu.yaml"])
def test_compose_files_fit_the_specification(file):
    schema = resources.files("check_jsonschema") / "builtin_schemas/vendor/compose-spec.json"
    validator = jsonschema.Draft202012Validator(json.loads(schema.read_text()))
    document = yaml.safe_load((DEPLOY / file).read_text())

    validator.validate(document)
    document["services"]["render-worker"]["restrat"] = "always"
    assert not validator.is_valid(document)


def test_compose_confines_every_service_and_publishes_only_its_proxy():
    project = manifests.compose("compose.yaml", "compose.gpu.yaml")
    services = project["services"]

    assert {service["image"] for service in services.values()} == IMAGES | {"nginx:1.28"}
    assert services["render-worker"]["environment"]["TAILRACE_REQUIRE_GPU"] == "1"
    assert services["gateway"]["environment"]["TAILRACE_ADVERTISE"] == f"https://{manifests.HOST}"
    for name, service in services.items():
        is_exposed = any(not project["networks"][n].get("internal") for n in service["networks"])
        assert ("ports" in service) == is_exposed == (name == "proxy")
        assert service["read_only"]
        assert service["cap_drop"] == ["ALL"]
        assert int(service.get("user", *manifests.image_instructions("USER")).split(":")[0]) > 0
    for name in "redis", "render-worker":
        assert not services[name]["networks"].keys() & services["proxy"]["networks"].keys()


def test_gpu_workers_are_given_the_drivers_libraries_for_egl_and_nvenc():
    needed = {"graphics", "video", "compute"}
    worker = manifests.compose("compose.yaml", "compose.gpu.yaml")["services"]["render-worker"]
    (device,) = worker["deploy"]["resources"]["reservations"]["devices"]

    assert needed <= set(device["capabilities"])  # Docker lets these override the environment
    for name in "play-worker", "preview-worker":
        (container,) = pods(kubernetes("gpu"))[name]["spec"]["containers"]
        variables = {item["name"]: item.get("value") for item in container["env"]}
        assert needed <= set(variables["NVIDIA_DRIVER_CAPABILITIES"].split(","))


@pytest.mark.parametrize("missing", manifests.DOT_ENV)
def test_compose_has_no_default_for_a_secret_or_the_host(missing):
    run = manifests.compose_config("compose.yaml", **manifests.DOT_ENV | {missing: ""})

    assert run.returncode != 0
    assert missing in run.stderr


def test_kubernetes_objects_fit_their_schemas():
    built = [*kubernetes("cpu", "keda", "sentinel"), *kubernetes("gpu")]
    for text in {json.dumps(item) for item in built if item["kind"] != "ScaledObject"}:
        kubernetes_validate.validate(json.loads(text), OLDEST_KUBERNETES, strict=True)

    wrong = copy.deepcopy(of_kind(built, "Deployment")["gateway"])
    wrong["spec"]["template"]["spec"]["containers"][0]["livenesProbe"] = {}
    with pytest.raises(kubernetes_validate.ValidationError):
        kubernetes_validate.validate(wrong, OLDEST_KUBERNETES, strict=True)


def test_keda_scales_every_deployment_and_fits_its_schema():
    objects = kubernetes("cpu", "keda")
    deployments = of_kind(objects, "Deployment")
    scalers = list(of_kind(objects, "ScaledObject").values())
    assert {scaler["spec"]["scaleTargetRef"]["name"] for scaler in scalers} == deployments.keys()
    assert not any("replicas" in deployment["spec"] for deployment in deployments.values())
    assert {scaler["metadata"]["namespace"] for scaler in scalers} == {"tailrace"}

    mistakes = {"minReplicaCount": "two"}, {"minReplicas": 2}
    wrong = [scalers[0] | {"spec": scalers[0]["spec"] | mistake} for mistake in mistakes]
    line = ["node", Path(__file__).with_name("keda.js")]
    printed = subprocess.check_output(line, input=json.dumps(scalers + wrong), text=True)
    *right, wrong_type, wrong_key = json.loads(printed)
    assert right == [[]] * len(scalers)
    assert "minReplicaCount" in wrong_type[0]
    assert wrong_key == ["spec.minReplicas is unknown"]


def test_pods_are_restricted_and_deployments_have_budgets():
    objects = kubernetes("gpu")
    budgets = of_kind(objects, "PodDisruptionBudget")

    assert not of_kind(objects, "Secret")
    for name, pod in pods(objects).items():
        (container,) = pod["spec"]["containers"]
        security = pod["spec"]["securityContext"] | container["securityContext"]
        assert container["image"] in IMAGES
        assert security["runAsNonRoot"]
        assert security["readOnlyRootFilesystem"]
        assert security["allowPrivilegeEscalation"] is False
        assert security["capabilities"] == {"drop": ["ALL"]}
        assert security["seccompProfile"] == {"type": "RuntimeDefault"}
        assert ("nvidia.com/gpu" in container["resources"]["limits"]) == name.endswith("-worker")
        if name != "redis":
            assert selects(budgets[name]["spec"]["selector"], pod["metadata"]["labels"])


def test_each_service_leads_to_its_pods_port():
    objects = kubernetes("gpu")
    for name, service in of_kind(objects, "Service").items():
        pod, (port,) = pods(objects)[name], service["spec"]["ports"]
        offered = {"name": port["targetPort"], "containerPort": port["port"]}

        assert "type" not in service["spec"]  # so it is private
        assert selects({"matchLabels": service["spec"]["selector"]}, pod["metadata"]["labels"])
        assert offered in pod["spec"]["containers"][0]["ports"]


def test_the_ingress_names_every_public_service_and_no_other():
    protos = "".join(path.read_text() for path in (CLONE / "proto/tailrace/v1").glob("*.proto"))
    package = cluster_pb2.DESCRIPTOR.package
    public = {f"/{package}.{name}" for name in re.findall(r"^service (\w+)", protos, re.M)}
    ingress = of_kind(kubernetes("gpu"), "Ingress")["tailrace"]["spec"]
    (rule,) = ingress["rules"]

    assert ingress["tls"][0]["hosts"] == [rule["host"]] == [manifests.HOST]
    routes = {path["path"]: path["backend"]["service"]["name"] for path in rule["http"]["paths"]}
    assert routes == dict.fromkeys(public, "sim-server") | {"/": "gateway"}


def test_other_namespaces_reach_only_what_they_need():
    objects = kubernetes("gpu")
    reached = {
        (source, target, port["containerPort"])
        for source in ("nginx-ingress", "monitoring", "default")
        for target, pod in pods(objects).items()
        for port in pod["spec"]["containers"][0]["ports"]
        if may_connect(objects, source, target, port["containerPort"])
    }

    scraped = {("monitoring", name, 7459) for name in of_kind(objects, "Deployment")}
    assert (
        reached
        == {("nginx-ingress", "sim-server", 7450), ("nginx-ingress", "gateway", 7451)} | scraped
    )
    assert may_connect(objects, "sim-server", "sim-server", 7450)  # to forward, and to hand over
    for name in "play-worker", "preview-worker":
        ports = [
            port["containerPort"] for port in pods(objects)[name]["spec"]["containers"][0]["ports"]
        ]
        assert [port for port in ports if may_connect(objects, "sim-server", name, port)] == [7452]
    assert not any(may_connect(objects, name, "default", 443) for name in pods(objects))


def test_the_image_is_given_every_file_that_it_is_built_from():
    given = set(re.findall(r"^!(.*)", (CLONE / ".dockerignore").read_text(), re.M))
    packages = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    steps = re.sub(r"#.*", "", (DEPLOY / "Dockerfile").read_text())
    named = re.findall(r"deploy/[\w.]+|requirements\.lock", steps)

    assert {package.partition("/")[0] for package in packages} | set(named) <= given
    assert all((CLONE / path).exists() for path in given)
