apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-sentinels
spec:
  podSelector:
    matchExpressions:
      - key: role
        operator: In
        values: [redis, sim-server, gateway, play-worker, preview-worker]
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kube-system}
      ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - to:
        - podSelector:
            matchExpressions:
              - {key: role, operator: In, values: [redis]}
      ports: [{port: 6379}, {port: 26379}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sentinels
spec:
  podSelector:
    matchExpressions:
      - {key: role, operator: In, values: [redis]}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - key: role
                operator: In
                values: [redis, sim-server, gateway, play-worker, preview-worker]
      ports: [{port: 6379}, {port: 26379}]
