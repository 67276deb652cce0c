# A name for each pod that resolves even while the pod is gone, as sentinels need.
apiVersion: v1
kind: Service
metadata:
  name: redis-0
spec:
  selector: {statefulset.kubernetes.io/pod-name: redis-0}
  publishNotReadyAddresses: true
  ports:
    - {name: redis, port: 6379, targetPort: redis}
    - {name: sentinel, port: 26379, targetPort: sentinel}
---
apiVersion: v1
kind: Service
metadata:
  name: redis-1
spec:
  selector: {statefulset.kubernetes.io/pod-name: redis-1}
  publishNotReadyAddresses: true
  ports:
    - {name: redis, port: 6379, targetPort: redis}
    - {name: sentinel, port: 26379, targetPort: sentinel}
---
apiVersion: v1
kind: Service
metadata:
  name: redis-2
spec:
  selector: {statefulset.kubernetes.io/pod-name: redis-2}
  publishNotReadyAddresses: true
  ports:
    - {name: redis, port: 6379, targetPort: redis}
    - {name: sentinel, port: 26379, targetPort: sentinel}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: redis
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {role: redis}
