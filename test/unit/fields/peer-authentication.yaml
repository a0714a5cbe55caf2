apiVersion: security.istio.io/v1
kind: PeerAuthentication
metadata: { name: workload, namespace: shop, labels: { target: glassmesh } }
spec:
  selector: { matchLabels: { app: web } }
  mtls: { mode: STRICT }
  portLevelMtls: { "9000": { mode: DISABLE }, "9100": { mode: PERMISSIVE } }
---
apiVersion: security.istio.io/v1
kind: PeerAuthentication
metadata: { name: plain, namespace: shop }
spec:
  mtls: { mode: DISABLE }
