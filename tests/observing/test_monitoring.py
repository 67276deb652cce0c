"""The dashboard and the alert rules of deploy/, against a running cluster and Prometheus."""

import json
import re
import socket
import subprocess

import httpx
import pytest
import yaml

import tailrace
import tailrace.testing
from tests.deploy.manifests import CLONE, DEPLOY, tool
from tests.metrics import MONITORED
from tests.served import DRY_POND, SCRIPTS, VIEW, until

ALERTS = DEPLOY / "monitoring/alerts.yaml"
RULES = yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]
PANELS = json.loads((DEPLOY / "monitoring/dashboard.json").read_text())["panels"]
QUERIES = [
    target["expr"].replace("$__rate_interval", "1m")
    for panel in PANELS
    for target in panel.get("targets", ())
]


@pytest.fixture(scope="module")
def cluster():
    with tailrace.testing.cluster(scripts=SCRIPTS, env=MONITORED) as cluster:
        client = cluster.connect()
        url = client.preview_url(client.put_scene(DRY_POND), VIEW)
        httpx.get(url, trust_env=False, timeout=60).raise_for_status()
        with pytest.raises(tailrace.NotFound):
            client.create_session("missing")
        yield cluster


def metrics_urls(cluster):
    return [it.metrics_url for it in (*cluster.sims, *cluster.workers, *cluster.gateways)]


def test_every_metric_and_label_that_is_named_exists_and_the_manual_has_every_metric(cluster):
    text = "".join(httpx.get(url, trust_env=False).text for url in metrics_urls(cluster))
    expressions = " ".join([*QUERIES, *(rule["expr"] for rule in RULES)])
    named = set(re.findall(r"\b(?:tailrace|process)_\w+", expressions))
    assert len(named) > 15
    assert named <= set(re.findall(r"^\w+", text, re.M))
    for name, label in re.findall(r"(\w+)\{(\w+)=", expressions):
        assert re.search(rf"^{name}\{{.*\b{label}=", text, re.M)

    manual = (CLONE / "docs/operations/monitoring.md").read_text()
    offered = re.findall(r"^# TYPE tailrace_(\w+)(?<!_created) ", text, re.M)
    assert [name for name in offered if not re.search(rf"`{name}[`{{]", manual)] == []


def test_prometheus_runs_every_query_and_notices_when_redis_dies(cluster, tmp_path):
    targets = [httpx.URL(url).netloc.decode() for url in metrics_urls(cluster)]
    settings = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "200ms"},
        "rule_files": [str(ALERTS)],
        "scrape_configs": [{"job_name": "tailrace", "static_configs": [{"targets": targets}]}],
    }
    (tmp_path / "prometheus.yml").write_text(yaml.safe_dump(settings))
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    line = [tool("prometheus"), f"--web.listen-address={address}"]

    def ask(path, **query):
        try:
            answer = httpx.get(f"http://{address}/api/v1/{path}", params=query, trust_env=False)
        except httpx.ConnectError:
            assert prometheus.poll() is None
            return {}
        return {} if answer.status_code == 503 else answer.raise_for_status().json()["data"]

    def alerts():
        return [alert["labels"]["alertname"] for alert in ask("alerts")["alerts"]]

    with subprocess.Popen(line, cwd=tmp_path) as prometheus:
        try:
            until(lambda: len(ask("query", query="tailrace_redis_up").get("result", ())) == 3)
            for query in QUERIES:
                assert ask("query", query=query)["result"] or "rate(" in query
            until(lambda: alerts() == [])
            assert {rule["health"] for rule in ask("rules")["groups"][0]["rules"]} == {"ok"}
            cluster.kill(cluster.redis)
            until(lambda: alerts() == ["TailraceRedisDown"])
        finally:
            prometheus.kill()
