apiVersion: networking.istio.io/v1alpha3
kind: EnvoyFilter
metadata: { name: listeners, namespace: shop, labels: { target: glassmesh } }
spec:
  workloadSelector: { labels: { app: web } }
  configPatches:
    - applyTo: LISTENER
      match: { context: SIDECAR_OUTBOUND, listener: { portNumber: 80 } }
      patch: { operation: MERGE, value: { per_connection_buffer_limit_bytes: 1000 } }
    - applyTo: NETWORK_FILTER
      match: { listener: { filterChain: { filter: { name: envoy.filters.network.http_connection_manager } } } }
      patch:
        operation: MERGE
        value:
          typed_config:
            "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
            stream_idle_timeout: 5s
            upgrade_configs: [{ upgrade_type: CONNECT }]
    - applyTo: HTTP_FILTER
      match:
        listener:
          filterChain:
            filter:
              { name: envoy.filters.network.http_connection_manager, subFilter: { name: envoy.filters.http.router } }
      patch:
        operation: INSERT_BEFORE
        value:
          name: small
          typed_config:
            "@type": type.googleapis.com/envoy.extensions.filters.http.buffer.v3.Buffer
            max_request_bytes: 100
---
apiVersion: networking.istio.io/v1alpha3
kind: EnvoyFilter
metadata: { name: upstreams, namespace: shop, labels: { target: glassmesh } }
spec:
  configPatches:
    - applyTo: CLUSTER
      match: { cluster: { service: web.shop.svc.cluster.local, portNumber: 80 } }
      patch:
        operation: MERGE
        value: { connect_timeout: 1s, metadata: { filter_metadata: { team: { owner: shop } } } }
    - applyTo: CLUSTER
      patch: { operation: ADD, value: { name: added, connect_timeout: 2s } }
    - applyTo: VIRTUAL_HOST
      match: { routeConfiguration: { vhost: { name: "web.shop.svc.cluster.local:80" } } }
      patch: { operation: MERGE, value: { request_headers_to_remove: [x-a] } }
    - applyTo: HTTP_ROUTE
      match: { context: SIDECAR_INBOUND, routeConfiguration: { vhost: { route: { name: default } } } }
      patch: { operation: MERGE, value: { route: { timeout: 7s } } }
---
apiVersion: networking.istio.io/v1alpha3
kind: EnvoyFilter
metadata: { name: removals, namespace: shop }
spec:
  configPatches:
    - applyTo: HTTP_FILTER
      match:
        listener:
          filterChain:
            filter:
              { name: envoy.filters.network.http_connection_manager, subFilter: { name: envoy.filters.http.cors } }
      patch: { operation: REMOVE }
    - applyTo: FILTER_CHAIN
      match: { listener: { filterChain: { destinationPort: 9000, transportProtocol: raw_buffer } } }
      patch: { operation: REMOVE }
