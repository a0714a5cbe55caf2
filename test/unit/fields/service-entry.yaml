apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata: { name: listed, namespace: shop }
spec:
  hosts: [db.example.com]
  addresses: [192.0.2.1]
  exportTo: [shop]
  location: MESH_INTERNAL
  resolution: STATIC
  subjectAltNames: [spiffe://cluster.local/ns/shop/sa/db]
  ports:
    - { name: tcp, number: 5432, protocol: TCP, targetPort: 5433 }
    - { name: http, number: 81, protocol: HTTP }
  endpoints: [{ address: 192.0.2.10, ports: { http: 82 } }]
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata: { name: selected, namespace: shop }
spec:
  hosts: [other.example.com]
  resolution: STATIC
  workloadSelector: { labels: { app: web } }
  ports: [{ name: http, number: 81, protocol: HTTP }]
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata: { name: resolved, namespace: shop, labels: { target: glassmesh } }
spec:
  hosts: [api.example.com]
  resolution: DNS
  ports: [{ name: http, number: 443, protocol: HTTP, targetPort: 8443 }]
  endpoints: [{ address: c.example.com, weight: 2, locality: us/b, labels: { app: api } }]
