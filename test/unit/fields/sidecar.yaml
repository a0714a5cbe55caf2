apiVersion: networking.istio.io/v1
kind: Sidecar
metadata: { name: ports, namespace: shop }
spec:
  workloadSelector: { labels: { app: web } }
  inboundConnectionPool: { tcp: { maxConnections: 5 } }
  outboundTrafficPolicy: { mode: ALLOW_ANY, egressProxy: { host: web.shop.svc.cluster.local, port: { number: 80 } } }
  ingress:
    - port: { number: 8081, protocol: HTTP, name: http }
      bind: 10.244.0.2
      captureMode: NONE
      defaultEndpoint: 127.0.0.1:8080
      connectionPool: { tcp: { maxConnections: 6 } }
    - { port: { number: 8083, protocol: TCP, name: tcp }, defaultEndpoint: "127.0.0.1:9000" }
  egress:
    - { port: { number: 80, protocol: HTTP, name: http }, bind: 127.0.0.1, captureMode: NONE, hosts: [./*] }
    - hosts: [./fleet.example.com]
---
apiVersion: networking.istio.io/v1
kind: Sidecar
metadata: { name: tls, namespace: shop }
spec:
  workloadSelector: { labels: { app: web } }
  ingress:
    - port: { number: 8443, protocol: HTTPS, name: https }
      defaultEndpoint: 127.0.0.1:8080
      tls: { mode: SIMPLE, serverCertificate: /cert, privateKey: /key }
---
apiVersion: networking.istio.io/v1
kind: Sidecar
metadata: { name: target-port, namespace: shop }
spec:
  ingress: [{ port: { number: 81, name: http, protocol: HTTP, targetPort: 8081 } }]
---
apiVersion: networking.istio.io/v1
kind: Sidecar
metadata: { name: closed, namespace: shop }
spec:
  outboundTrafficPolicy: { mode: REGISTRY_ONLY }
