apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: { name: pools, namespace: shop, labels: { target: glassmesh } }
spec:
  host: web
  exportTo: [shop]
  trafficPolicy:
    loadBalancer: { simple: ROUND_ROBIN, warmup: { duration: 30s, minimumPercent: 20, aggression: 2 } }
    connectionPool:
      tcp:
        maxConnections: 10
        connectTimeout: 3s
        tcpKeepalive: { probes: 3, time: 60s, interval: 5s }
        maxConnectionDuration: 600s
        idleTimeout: 90s
      http:
        http1MaxPendingRequests: 11
        http2MaxRequests: 12
        maxRequestsPerConnection: 13
        maxRetries: 14
        idleTimeout: 15s
        h2UpgradePolicy: UPGRADE
        maxConcurrentStreams: 16
    outlierDetection:
      splitExternalLocalOriginErrors: true
      consecutiveLocalOriginFailures: 2
      consecutiveGatewayErrors: 3
      consecutive5xxErrors: 4
      interval: 5s
      baseEjectionTime: 6s
      maxEjectionPercent: 70
      minHealthPercent: 20
    tunnel: { protocol: POST, targetHost: far.example.com, targetPort: 443 }
    retryBudget: { percent: 30, minRetryConcurrency: 5 }
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: { name: layers, namespace: shop }
spec:
  host: web
  workloadSelector: { matchLabels: { app: web } }
  trafficPolicy:
    proxyProtocol: { version: V2 }
    tls:
      {
        mode: MUTUAL,
        clientCertificate: /cert,
        privateKey: /key,
        caCertificates: /root,
        caCrl: /crl,
        subjectAltNames: [web],
        sni: web,
      }
    portLevelSettings:
      - port: { number: 80 }
        loadBalancer: { simple: LEAST_REQUEST, warmupDurationSecs: 9s }
        connectionPool: { http: { useClientProtocol: true } }
        outlierDetection: { consecutiveErrors: 3, interval: 7s }
        tls: { mode: SIMPLE, credentialName: web }
  subsets:
    - name: v1
      labels: { version: v1 }
      trafficPolicy: { tls: { mode: SIMPLE, insecureSkipVerify: true } }
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: { name: cookie, namespace: shop }
spec:
  host: web
  trafficPolicy:
    loadBalancer:
      consistentHash:
        httpCookie: { name: user, path: /, ttl: 60s, attributes: [{ name: SameSite, value: Lax }] }
        ringHash: { minimumRingSize: 100 }
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: { name: header, namespace: shop }
spec:
  host: web
  trafficPolicy: { loadBalancer: { consistentHash: { httpHeaderName: x-user, maglev: { tableSize: 101 } } } }
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: { name: source-ip, namespace: shop }
spec:
  host: web
  trafficPolicy: { loadBalancer: { consistentHash: { useSourceIp: true, minimumRingSize: 100 } } }
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: { name: query, namespace: shop }
spec:
  host: web
  trafficPolicy: { loadBalancer: { consistentHash: { httpQueryParameterName: user } } }
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: { name: distribute, namespace: shop }
spec:
  host: web
  trafficPolicy:
    loadBalancer:
      localityLbSetting: { enabled: true, distribute: [{ from: west/*, to: { west/*: 80, east/*: 20 } }] }
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: { name: failover, namespace: shop }
spec:
  host: web
  trafficPolicy:
    outlierDetection: { consecutive5xxErrors: 1 }
    loadBalancer: { localityLbSetting: { failover: [{ from: west, to: east }] } }
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: { name: priority, namespace: shop }
spec:
  host: web
  trafficPolicy:
    outlierDetection: { consecutive5xxErrors: 1 }
    loadBalancer: { localityLbSetting: { failoverPriority: [version] } }
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: { name: local-errors, namespace: shop }
spec:
  host: web
  trafficPolicy: { outlierDetection: { splitExternalLocalOriginErrors: true } }
