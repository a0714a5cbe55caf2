apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: { name: matches, namespace: shop }
spec:
  hosts: [web]
  gateways: [mesh]
  exportTo: [shop]
  http:
    - name: rule
      match:
        - name: first
          uri: { prefix: /a }
          scheme: { exact: http }
          method: { regex: GET|PUT }
          authority: { exact: web }
          headers: { x-a: { exact: a } }
          withoutHeaders: { x-b: { prefix: b } }
          queryParams: { q: { exact: c } }
          ignoreUriCase: true
          port: 80
          sourceLabels: { app: web }
          sourceNamespace: shop
          statPrefix: first
        - { gateways: [mesh], uri: { exact: /b } }
      route: [{ destination: { host: web } }]
    - match: [{ uri: { regex: /c.* } }]
      delegate: { name: leaf, namespace: shop }
    - route: [{ destination: { host: web } }]
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: { name: forwarding, namespace: shop }
spec:
  hosts: [shop.example.com]
  gateways: [edge]
  http:
    - match: [{ uri: { prefix: /a } }]
      route:
        - {
            destination: { host: web, subset: v1, port: { number: 80 } },
            weight: 70,
            headers: { response: { set: { x-a: a } } },
          }
        - { destination: { host: web, subset: v2 }, weight: 30 }
      rewrite: { uri: /b, authority: inner }
      timeout: 5s
      retries:
        attempts: 3
        perTryTimeout: 1s
        retryOn: 5xx
        retryRemoteLocalities: true
        retryIgnorePreviousHosts: false
        backoff: 2s
      fault:
        delay: { fixedDelay: 1s, percentage: { value: 5 } }
        abort: { httpStatus: 500, percentage: { value: 6 } }
      mirror: { host: web }
      mirrorPercentage: { value: 7 }
      headers: { request: { set: { x-b: b }, add: { x-c: c }, remove: [x-d] } }
    - match: [{ uri: { prefix: /c } }]
      route: [{ destination: { host: web } }]
      rewrite: { uriRegexRewrite: { match: /c, rewrite: /d } }
      fault: { delay: { fixedDelay: 1s, percent: 5 }, abort: { grpcStatus: UNAVAILABLE } }
      mirror: { host: web }
      mirrorPercent: 8
      corsPolicy: { allowOrigin: ["http://a.example.com"] }
    - route: [{ destination: { host: web } }]
      mirrors: [{ destination: { host: web }, percentage: { value: 9 } }]
      corsPolicy:
        allowOrigins: [{ exact: "http://a.example.com" }]
        allowMethods: [GET]
        allowHeaders: [x-a]
        exposeHeaders: [x-b]
        maxAge: 60s
        allowCredentials: true
        unmatchedPreflights: IGNORE
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: { name: answers, namespace: shop }
spec:
  hosts: [web]
  http:
    - match: [{ uri: { prefix: /a } }]
      redirect: { uri: /b, authority: other, port: 81, scheme: https, redirectCode: 302 }
    - match: [{ uri: { prefix: /c } }]
      redirect: { uri: /d, scheme: https, derivePort: FROM_REQUEST_PORT }
    - match: [{ uri: { prefix: /e } }]
      directResponse: { status: 200, body: { string: fine } }
    - directResponse: { status: 200, body: { bytes: ZmluZQ== } }
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: { name: streams, namespace: shop }
spec:
  hosts: ["*.shop.svc.cluster.local"]
  tls:
    - match:
        - sniHosts: [web.shop.svc.cluster.local]
          destinationSubnets: [10.96.0.0/16]
          port: 443
          sourceLabels: { app: web }
          gateways: [mesh]
          sourceNamespace: shop
      route: [{ destination: { host: web, subset: v1 } }]
  tcp:
    - match:
        - destinationSubnets: [10.96.0.0/16]
          port: 9000
          sourceSubnet: 10.244.0.0/16
          sourceLabels: { app: web }
          gateways: [mesh]
          sourceNamespace: shop
      route:
        - { destination: { host: web, subset: v1 }, weight: 60 }
        - { destination: { host: web, subset: v2 }, weight: 40 }
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: { name: exponential-delay, namespace: shop }
spec:
  hosts: [web]
  http:
    - { route: [{ destination: { host: web } }], fault: { delay: { exponentialDelay: 1s } } }
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: { name: http2-error, namespace: shop }
spec:
  hosts: [web]
  http:
    - { route: [{ destination: { host: web } }], fault: { abort: { http2Error: CANCEL } } }
