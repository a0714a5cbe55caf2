apiVersion: telemetry.istio.io/v1
kind: Telemetry
metadata: { name: metrics, namespace: shop }
spec:
  selector: { matchLabels: { app: web } }
  metrics:
    - providers: [{ name: prometheus }]
      reportingInterval: 10s
      overrides:
        - { match: { metric: REQUEST_SIZE, mode: SERVER }, disabled: true }
        - match: { customMetric: teas }
          tagOverrides: { host: { value: request.host }, response_code: { operation: REMOVE } }
---
apiVersion: telemetry.istio.io/v1
kind: Telemetry
metadata: { name: logs, namespace: shop }
spec:
  accessLogging:
    - { providers: [{ name: envoy }], filter: { expression: response.code > 400 } }
    - { match: { mode: SERVER }, disabled: true }
---
apiVersion: telemetry.istio.io/v1
kind: Telemetry
metadata: { name: traces, namespace: shop }
spec:
  tracing:
    - providers: [{ name: zipkin }]
      randomSamplingPercentage: 10
      useRequestIdForTraceSampling: false
      enableIstioTags: false
      customTags:
        site: { literal: { value: west } }
        node: { environment: { name: NODE, defaultValue: none } }
        plan: { header: { name: x-plan, defaultValue: free } }
        protocol: { formatter: { value: "%PROTOCOL%" } }
    - { match: { mode: SERVER }, disableSpanReporting: true }
---
apiVersion: telemetry.istio.io/v1
kind: Telemetry
metadata: { name: one-target, namespace: shop }
spec:
  targetRef: { kind: Service, name: web }
---
apiVersion: telemetry.istio.io/v1
kind: Telemetry
metadata: { name: targets, namespace: shop }
spec:
  targetRefs: [{ kind: Service, name: web }]
