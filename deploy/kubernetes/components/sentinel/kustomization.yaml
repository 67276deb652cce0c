# Three Redis pods in place of one: a primary and two replicas, each beside a sentinel.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
namespace: tailrace
resources:
  - services.yaml
  - network-policy.yaml
configMapGenerator:
  - name: redis-start
    files: [start.sh]
patches:
  - path: redis.yaml
  # It would lead to replicas as well.
  - patch: |
      {apiVersion: v1, kind: Service, metadata: {name: redis}, $patch: delete}
  - target: {kind: Deployment}
    patch: |
      - {op: test, path: /spec/template/spec/containers/0/env/3/name, value: TAILRACE_REDIS}
      - op: replace
        path: /spec/template/spec/containers/0/env/3/value
        value: redis+sentinel://:$(REDIS_PASSWORD)@redis-0,redis-1,redis-2/tailrace?sentinel_password=$(REDIS_PASSWORD)
