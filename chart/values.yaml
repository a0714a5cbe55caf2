# No image is published: build the Dockerfile, push it, and name it here.
image:
  repository: glassmesh
  # The chart's appVersion, if empty.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicas: 2
resources:
  requests:
    cpu: 250m
    memory: 512Mi
nodeSelector: {}
tolerations: []
priorityClassName: ""

# Istio's MeshConfig. It becomes the ConfigMap istio-system/istio.
meshConfig:
  defaultProviders:
    metrics: [prometheus]

# What injection gives a pod whose annotations do not say otherwise. Lists are strings with commas.
proxy:
  # The control plane's image, if empty.
  image: ""
  # nftables or iptables.
  rules: nftables
  # Everything is captured, if empty.
  includeIPRanges: ""
  includeInboundPorts: ""
  includeOutboundPorts: ""
  excludeIPRanges: ""
  excludeInboundPorts: ""
  excludeOutboundPorts: ""

validation:
  # With Ignore, Istio objects can be applied while no replica runs. One that Envoy would reject is then withheld.
  failurePolicy: Fail

ingress:
  # The IngressClass. Empty makes none.
  className: glassmesh
  isDefaultClass: false
  # Also serve the Ingresses of these controllers' classes: nginx, alb.
  takeOver: []

gateway:
  enabled: true
  replicas: 2
  resources:
    requests:
      cpu: 100m
      memory: 128Mi
  service:
    type: LoadBalancer
    annotations: {}
    externalTrafficPolicy: ""
    ports:
      - { name: http2, port: 80, targetPort: 8080 }
      - { name: https, port: 443, targetPort: 8443 }

# For those of Mixer's rules that a proxy cannot decide itself. Without it, their checks refuse.
mixer:
  enabled: false
  replicas: 2
  # The control plane's image, if empty.
  image: ""
  # The files of custom adapters, in that image.
  adapters: []
  resources:
    requests:
      cpu: 250m
      memory: 256Mi
