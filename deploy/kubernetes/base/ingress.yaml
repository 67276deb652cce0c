# For F5's NGINX Ingress Controller, which needs two settings from docs/operations/deploying.md.
# A prefix matches whole parts of a path, so each public gRPC service is named.
# Anything else, tailrace.internal included, goes to a gateway, which has nothing there.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: tailrace
  annotations:
    nginx.org/grpc-services: sim-server
    nginx.org/websocket-services: gateway
    # This reaches only the gateway's location. Those of gRPC get it from the controller's ConfigMap.
    nginx.org/client-max-body-size: "0"
    # A viewer's stream is one request, which may be silent for as long as its picture is still.
    nginx.org/proxy-read-timeout: 24h
    nginx.org/proxy-send-timeout: 24h
    # A gRPC status may have 8 KiB of details.
    nginx.org/proxy-buffer-size: 16k
    nginx.org/proxy-buffers: 8 16k
spec:
  ingressClassName: nginx
  tls:
    - hosts: [tailrace.example.com]
      secretName: tailrace-tls
  rules:
    - host: tailrace.example.com
      http:
        paths:
          - path: /tailrace.v1.ClusterService
            pathType: Prefix
            backend:
              service: {name: sim-server, port: {name: grpc}}
          - path: /tailrace.v1.PreviewService
            pathType: Prefix
            backend:
              service: {name: sim-server, port: {name: grpc}}
          - path: /tailrace.v1.PlayerService
            pathType: Prefix
            backend:
              service: {name: sim-server, port: {name: grpc}}
          - path: /tailrace.v1.SceneService
            pathType: Prefix
            backend:
              service: {name: sim-server, port: {name: grpc}}
          - path: /tailrace.v1.SessionService
            pathType: Prefix
            backend:
              service: {name: sim-server, port: {name: grpc}}
          - path: /
            pathType: Prefix
            backend:
              service: {name: gateway, port: {name: http}}
