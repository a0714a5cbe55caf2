apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: app
  annotations: { nginx.ingress.kubernetes.io/proxy-body-size: 8m }
spec:
  ingressClassName: nginx
  defaultBackend: { service: { name: app, port: { number: 80 } } }
