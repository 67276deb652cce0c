# Your site's settings. The GPU overlay builds on this one.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tailrace
resources:
  - ../../base
components:
# - ../../components/keda
# - ../../components/sentinel
images:
  - name: tailrace
    newName: tailrace # where you pushed it
    newTag: 0.1.0
configMapGenerator:
  - name: settings
    behavior: merge
    literals: # and any TAILRACE_* variable
      - PUBLIC_HOST=tailrace.example.com
replacements:
  - source: {kind: ConfigMap, name: settings, fieldPath: data.PUBLIC_HOST}
    targets:
      - select: {kind: Ingress}
        fieldPaths: [spec.rules.0.host, spec.tls.0.hosts.0]
patches:
  - target: {kind: Deployment}
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/imagePullPolicy
        value: Never # IfNotPresent, once newName has your registry
