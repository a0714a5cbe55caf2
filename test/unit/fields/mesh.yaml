# The mesh to which each object of the other files is added in turn.
apiVersion: v1
kind: ConfigMap
metadata: { name: istio, namespace: istio-system }
data:
  mesh: |
    extensionProviders:
      - { name: checker, envoyExtAuthzGrpc: { service: web.shop.svc.cluster.local, port: 80 } }
      - { name: zipkin, zipkin: { service: web.shop.svc.cluster.local, port: 80 } }
    inboundClusterStatName: '%SERVICE%_%SERVICE_PORT_NAME%'
    outboundClusterStatName: '%SERVICE%_%SERVICE_PORT_NAME%'
---
apiVersion: v1
kind: Pod
metadata: { name: edge, namespace: shop, labels: { istio: edge, gateway.networking.k8s.io/gateway-name: edge } }
spec:
  containers:
    - name: istio-proxy
      image: proxyv2:1.29.6
      args: [proxy, router]
      env: [{ name: ISTIO_META_REQUESTED_NETWORK_VIEW, value: office }]
status: { phase: Running, podIP: 10.244.0.1, conditions: [{ type: Ready, status: "True" }] }
---
apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
  labels: { app: web, version: v1, istio-locality: west.a, security.istio.io/tlsMode: istio }
spec:
  serviceAccountName: web
  containers:
    - { name: app, image: web }
    - { name: istio-proxy, image: "proxyv2:1.29.6", args: [proxy, sidecar], env: [{ name: PROXY_CONFIG, value: "{}" }] }
status: { phase: Running, podIP: 10.244.0.2, conditions: [{ type: Ready, status: "True" }] }
---
apiVersion: v1
kind: Pod
metadata: { name: web-east, namespace: shop, labels: { app: web, version: v2, istio-locality: east.a } }
spec: { containers: [{ name: app, image: web }] }
status: { phase: Running, podIP: 10.244.0.3, conditions: [{ type: Ready, status: "True" }] }
---
apiVersion: v1
kind: Pod
metadata: { name: web-north, namespace: shop, labels: { app: web, version: v2, istio-locality: north.a } }
spec: { containers: [{ name: app, image: web }] }
status: { phase: Running, podIP: 10.244.0.4, conditions: [{ type: Ready, status: "True" }] }
---
apiVersion: v1
kind: Service
metadata: { name: web, namespace: shop }
spec:
  clusterIP: 10.96.0.2
  selector: { app: web }
  ports:
    - { name: http, port: 80, targetPort: 8080 }
    - { name: tcp, port: 9000 }
    - { name: tls, port: 443 }
---
apiVersion: networking.istio.io/v1
kind: Gateway
metadata: { name: edge, namespace: shop }
spec:
  selector: { istio: edge }
  servers:
    - { port: { number: 8000, name: http, protocol: HTTP }, hosts: ["*"] }
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: { name: leaf, namespace: shop }
spec:
  http:
    - route: [{ destination: { host: web } }]
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata: { name: fleet, namespace: shop }
spec:
  hosts: [fleet.example.com]
  resolution: STATIC
  location: MESH_INTERNAL
  workloadSelector: { labels: { app: fleet } }
  ports: [{ name: http, number: 7000, protocol: HTTP }]
