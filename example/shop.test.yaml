# `glassmesh test -f example` runs these on real Envoy.
tests:
  # The config that the manifests make.
  - name: only the gateway is patched, just before its router
    config:
      - { patch: hide-server-header, appliesTo: [ingress] }
      - { proxy: ingress, filter: hide-server-header, before: envoy.filters.http.router }
      - { proxy: ingress, field: server_header_transformation, is: PASS_THROUGH }

  - name: the gateway's routes are as they were reviewed
    config:
      - { baseline: gateway.baseline, proxy: ingress, only: [routes] }

  # What the proxies do, and the answers.
  - name: shoppers cannot tell which server answers
    request: { from: ingress, url: http://localhost/ }
    expect:
      status: 200
      pod: storefront
      headers: { server: { absent: true } }
      ran: [hide-server-header]

  - name: a tester gets the canary, over mutual TLS
    request:
      from: storefront
      url: http://catalog/
      headers: { x-shopper: tester }
    expect:
      pod: catalog-v2
      received:
        headers:
          x-forwarded-client-cert: { contains: URI=spiffe://cluster.local/ns/default/sa/storefront }
      counters:
        - { proxy: storefront, name: "cluster.outbound|80|v2|catalog.*.upstream_rq_total", rose: 1 }

  - name: one shopper in ten gets the canary
    request: { from: storefront, url: http://catalog/ }
    expect:
      split: { catalog-v1: 90, catalog-v2: 10 }

  - name: a failing stock service is asked only once
    backends:
      stock: { status: 500, body: out of order }
    request: { from: storefront, url: http://stock/ }
    expect:
      status: 500
      body: out of order
      received: { count: 1 }

  # What a filter costs.
  - name: hiding the server header is cheap
    cost: { filter: hide-server-header, cpu: 15%, p50: 1ms }
