apiVersion: apps/v1
kind: Deployment
metadata: { name: canary, namespace: shop, labels: { target: glassmesh } }
spec:
  selector: { matchLabels: { track: canary } }
  template:
    metadata:
      labels: { track: canary, app: web, version: v3, istio-locality: east.b }
      annotations:
        sidecar.istio.io/interceptionMode: TPROXY
        proxy.istio.io/config: "proxyHeaders: { server: { value: canary1 } }"
    spec:
      serviceAccountName: canary
      containers: [{ name: app, image: web }]
