apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: redis
spec:
  replicas: 3
  minReadySeconds: 30 # so that a replica has its copy before a rollout takes the next pod
  template:
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {role: redis}
      containers:
        - name: redis
          command: [sh, /start/start.sh]
          volumeMounts:
            - {name: start, mountPath: /start, readOnly: true}
        - name: sentinel
          image: redis:7.4
          command: [sh, /start/start.sh]
          args: [sentinel]
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: tailrace, key: redis-password}
          ports:
            - {name: sentinel, containerPort: 26379}
          resources:
            requests: {cpu: 50m, memory: 32Mi}
            limits: {memory: 128Mi}
          startupProbe: &answers
            exec:
              command: [sh, -c, "redis-cli -p 26379 ping | grep -q PONG"]
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 30
          readinessProbe:
            <<: *answers
            periodSeconds: 5
            failureThreshold: 3
          livenessProbe:
            <<: *answers
            periodSeconds: 10
            failureThreshold: 6
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: start, mountPath: /start, readOnly: true}
      volumes:
        - name: start
          configMap: {name: redis-start}
