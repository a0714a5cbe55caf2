apiVersion: networking.istio.io/v1
kind: WorkloadEntry
metadata: { name: machine, namespace: shop }
spec:
  address: 192.0.2.20
  ports: { http: 7001 }
  labels: { app: fleet }
  network: office
  locality: west/b
  weight: 3
  serviceAccount: fleet
