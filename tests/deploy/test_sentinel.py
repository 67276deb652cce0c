"""The highly available Redis of deploy/, with each pod on a host of its own."""

import sys

from tests.deploy import containers, manifests
from tests.deploy.manifests import DEPLOY, may_connect, of_kind, tool
from tests.deploy.network import Host, Network
from tests.served import until

COUNT = """
import asyncio, os
from tailrace import Error
from tailrace_runtime.store.connection import Store
async def count():
    while True:
        try:
            async with Store(os.environ["TAILRACE_REDIS"]) as store:
                return print((await store.run_all([("INCR", "count"), ("WAIT", 1, 0)]))[0])
        except Error:
            await asyncio.sleep(0.1)
asyncio.run(count())
"""


class Pod:
    def __init__(self, network, objects, name):
        described = manifests.pods(objects)["redis"]
        self.containers = [containers.from_pod(objects, described, "", index) for index in (0, 1)]
        files = {"/start/start.sh": DEPLOY / "kubernetes/components/sentinel/start.sh"}
        first = self.containers[0]
        self.host = Host(network, name, first.writable, files, first.environment)

    def start(self):
        self.processes = [self.host.start(*it.arguments) for it in self.containers]
        for container in self.containers:
            until(lambda probe=container.probes[0]: self.host.run(*probe).returncode == 0)

    def kill(self):
        for process in self.processes:
            process.kill()
            process.wait()

    def ask(self, *command):
        return self.host.run("redis-cli", *command).stdout.split()

    def primary(self):
        return self.ask("-p", 26379, "sentinel", "master", "tailrace")[3]

    def knows_the_others(self):
        said = self.ask("-p", 26379, "info", "sentinel")
        return any(line.endswith("slaves=2,sentinels=3") for line in said)


def test_a_lost_primary_is_replaced_and_does_not_return_as_one(tmp_path):
    tool("redis-server")
    objects = manifests.kubernetes("cpu", "sentinel")
    names = [name for name in of_kind(objects, "Service") if name.startswith("redis")]
    assert len(names) == of_kind(objects, "StatefulSet")["redis"]["spec"]["replicas"] == 3
    network = Network(tmp_path, [*names, "gateway"])
    with network.cleanup:
        role = containers.from_pod(objects, manifests.pods(objects)["gateway"], "")
        gateway = Host(network, "gateway", environment=role.environment)
        first, *others = pods = [Pod(network, objects, name) for name in names]

        def count():
            run = gateway.run(sys.executable, "-c", COUNT)
            return run.stdout.strip() or run.stderr

        for pod in pods:
            pod.start()
        assert count() == "1"
        until(lambda: all(pod.knows_the_others() for pod in pods), 60)
        ports = {port for pod in pods for _, port in pod.host.callers()}
        assert ports == {6379, 26379}
        for caller in manifests.pods(objects):
            assert all(may_connect(objects, caller, "redis", port) for port in ports)
        assert not any(may_connect(objects, "default", "redis", port) for port in ports)

        first.kill()
        assert count() == "2"
        primary = next(pod.host.name for pod in others if pod.ask("role")[0] == "master")
        until(lambda: all(pod.primary() == primary for pod in others))
        first.start()
        assert first.ask("role")[:2] == ["slave", primary]

        until(lambda: first.primary() == primary)
        for pod in pods:
            pod.kill()
        for pod in first, *others:
            pod.start()
        assert first.ask("role")[:2] == ["slave", primary]
        assert count() == "3"
