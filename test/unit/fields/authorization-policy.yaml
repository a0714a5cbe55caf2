apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata: { name: everything, namespace: shop, labels: { target: glassmesh } }
spec:
  selector: { matchLabels: { app: web } }
  action: DENY
  rules:
    - from:
        - source:
            principals: [cluster.local/ns/shop/sa/a]
            notPrincipals: ["*/sa/b"]
            requestPrincipals: [issuer/a]
            notRequestPrincipals: [issuer/b]
            namespaces: [shop]
            notNamespaces: [bank]
            ipBlocks: [10.0.0.0/8]
            notIpBlocks: [10.0.0.1]
            remoteIpBlocks: [10.0.0.0/8]
            notRemoteIpBlocks: [10.0.0.2]
        - source: { serviceAccounts: [a], notServiceAccounts: [bank/b] }
      to:
        - operation:
            hosts: [a.example.com]
            notHosts: [b.example.com]
            ports: ["8080"]
            notPorts: ["9000"]
            methods: [GET]
            notMethods: [PUT]
            paths: [/a]
            notPaths: ["/a/{*}"]
      when:
        - { key: "request.headers[x-1]", values: [a], notValues: [b] }
---
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata: { name: external, namespace: shop }
spec:
  targetRef: { group: gateway.networking.k8s.io, kind: Gateway, name: edge }
  action: CUSTOM
  provider: { name: checker }
  rules: [{}]
---
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata: { name: gateways, namespace: shop }
spec:
  targetRefs: [{ group: gateway.networking.k8s.io, kind: Gateway, name: edge }]
---
# The webhook refuses any other kind of target.
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata: { name: workload, namespace: shop }
spec:
  targetRef: { group: apps, kind: Deployment, name: web }
---
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata: { name: elsewhere, namespace: shop }
spec:
  targetRef: { kind: Service, name: web, namespace: bank }
