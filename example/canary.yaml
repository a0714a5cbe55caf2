apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: catalog
spec:
  hosts: [catalog]
  http:
    # curl -H 'x-shopper: tester' always gets v2.
    - match:
        - headers:
            x-shopper: { exact: tester }
      route:
        - destination: { host: catalog, subset: v2 }
    # Change the weights and save: the next request follows them.
    - route:
        - destination: { host: catalog, subset: v1 }
          weight: 90
        - destination: { host: catalog, subset: v2 }
          weight: 10
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata:
  name: catalog
spec:
  host: catalog
  subsets:
    - name: v1
      labels: { version: v1 }
    - name: v2
      labels: { version: v2 }
