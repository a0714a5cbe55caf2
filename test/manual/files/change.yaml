apiVersion: networking.istio.io/v1alpha3
kind: EnvoyFilter
metadata: { name: timeouts }
spec:
  configPatches:
    - applyTo: CLUSTER
      patch: { operation: MERGE, value: { connect_timeout: 3s } }
