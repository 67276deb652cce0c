"""ClusterService, health and reflection."""

from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from tailrace.v1 import cluster_pb2 as pb
from tests.contract.stubs import refused

SERVICES = {
    f"tailrace.v1.{name}Service" for name in ("Cluster", "Player", "Preview", "Scene", "Session")
}


def test_the_server_and_each_service_report_their_health(direct):
    health = health_pb2_grpc.HealthStub(direct.channel)
    for service in "", *SERVICES:
        response = health.Check(health_pb2.HealthCheckRequest(service=service))
        assert response.status == health_pb2.HealthCheckResponse.SERVING
    with refused("NOT_FOUND"):
        health.Check(health_pb2.HealthCheckRequest(service="tailrace.v1.Nothing"))


def test_reflection_lists_and_describes_the_public_services(direct):
    database = ProtoReflectionDescriptorDatabase(direct.channel)
    assert {name for name in database.get_services() if name.startswith("tailrace")} == SERVICES
    described = database.FindFileContainingSymbol("tailrace.v1.SessionService")
    assert "Step" in [method.name for method in described.service[0].method]


def test_a_cluster_lists_its_sim_servers_and_counts_its_workers(pair, forwarded):
    cluster = forwarded.cluster.GetCluster(pb.GetClusterRequest())
    assert sorted(cluster.addresses) == sorted(sim.address for sim in pair.sims)
    assert (cluster.render_workers, cluster.web_url) == (1, "")


def test_a_cluster_gives_its_gateways_address(tailrace_cluster, direct):
    assert direct.cluster.GetCluster(pb.GetClusterRequest()).web_url == tailrace_cluster.web_url
