apiVersion: networking.istio.io/v1beta1
kind: ProxyConfig
metadata: { name: web, namespace: shop }
spec:
  selector: { matchLabels: { app: web } }
  concurrency: 2
  environmentVariables: { ISTIO_META_IDLE_TIMEOUT: 30s }
  image: { imageType: distroless }
