apiVersion: v1
kind: ConfigMap
metadata: { name: istio, namespace: istio-system, labels: { target: glassmesh } }
data:
  mesh: |
    connectTimeout: 3s
    protocolDetectionTimeout: 2s
    trustDomain: shop.example
    trustDomainAliases: [old.example]
    tcpKeepalive: { probes: 2, time: 30s }
    h2UpgradePolicy: UPGRADE
    enableAutoMtls: true
    enableTracing: true
    accessLogFile: /dev/stdout
    accessLogFormat: "%START_TIME%"
    outboundTrafficPolicy: { mode: ALLOW_ANY }
    inboundTrafficPolicy: { mode: LOCALHOST }
    pathNormalization: { normalization: MERGE_SLASHES }
    defaultHttpRetryPolicy: { attempts: 4 }
    meshMTLS: { minProtocolVersion: TLSV1_3 }
    defaultConfig:
      gatewayTopology: { numTrustedProxies: 2 }
      proxyHeaders: { requestId: { disabled: true } }
      tracing: { sampling: 5 }
