{{- if .Values.gateway.enabled }}
# It has no roles: the control plane sends it the Secrets that it may have.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: istio-ingressgateway
  namespace: {{ .Release.Namespace }}
  labels: {{- include "glassmesh.labels" . | nindent 4 }}
automountServiceAccountToken: false
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: istio-ingressgateway
  namespace: {{ .Release.Namespace }}
  labels: {{- include "glassmesh.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.gateway.replicas }}
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels: { app: istio-ingressgateway, istio: ingressgateway }
  template:
    metadata:
      labels:
        app: istio-ingressgateway
        istio: ingressgateway
        sidecar.istio.io/inject: "true"
        {{- include "glassmesh.labels" . | nindent 8 }}
      annotations:
        inject.istio.io/templates: gateway
        # The injector sets the image. This restarts the gateway when that changes.
        glassmesh/image: {{ include "glassmesh.image" . | quote }}
    spec:
      serviceAccountName: istio-ingressgateway
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      {{- include "glassmesh.spread" "istio-ingressgateway" | nindent 6 }}
      containers:
        - name: istio-proxy
          image: auto
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          ports:
            {{- range .Values.gateway.service.ports }}
            - containerPort: {{ .targetPort }}
            {{- end }}
          resources: {{ toJson .Values.gateway.resources }}
          securityContext: {{- include "glassmesh.unprivileged" . | nindent 12 }}
---
apiVersion: v1
kind: Service
metadata:
  name: istio-ingressgateway
  namespace: {{ .Release.Namespace }}
  labels:
    app: istio-ingressgateway
    istio: ingressgateway
    {{- include "glassmesh.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.gateway.service.annotations }}
spec:
  type: {{ .Values.gateway.service.type }}
  {{- with .Values.gateway.service.externalTrafficPolicy }}
  externalTrafficPolicy: {{ . }}
  {{- end }}
  selector: { app: istio-ingressgateway, istio: ingressgateway }
  ports: {{ toJson .Values.gateway.service.ports }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: istio-ingressgateway
  namespace: {{ .Release.Namespace }}
  labels: {{- include "glassmesh.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: istio-ingressgateway, istio: ingressgateway }
{{- end }}
{{- with .Values.ingress.className }}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: {{ quote . }}
  labels: {{- include "glassmesh.labels" $ | nindent 4 }}
  annotations:
    ingressclass.kubernetes.io/is-default-class: {{ quote $.Values.ingress.isDefaultClass }}
spec:
  controller: glassmesh.io/ingress-controller
{{- end }}
