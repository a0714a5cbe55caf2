{{- if ne .Release.Namespace "istio-system" }}
{{- fail "install glassmesh with --namespace istio-system, where Istio's config and agents expect the control plane" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: istio
  namespace: {{ .Release.Namespace }}
  labels: {{- include "glassmesh.labels" . | nindent 4 }}
data:
  mesh: {{ toYaml .Values.meshConfig | quote }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: glassmesh
  namespace: {{ .Release.Namespace }}
  labels: {{- include "glassmesh.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels: { app: glassmesh }
  template:
    metadata:
      labels:
        app: glassmesh
        sidecar.istio.io/inject: "false"
        {{- include "glassmesh.labels" . | nindent 8 }}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      serviceAccountName: glassmesh
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      priorityClassName: {{ quote .Values.priorityClassName }}
      {{- include "glassmesh.spread" "glassmesh" | nindent 6 }}
      containers:
        - name: glassmesh
          image: {{ include "glassmesh.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --xds=[$(POD_IP)]:15012
            - --webhooks=[$(POD_IP)]:15017
            - --health=[$(POD_IP)]:8080
            - --admin=127.0.0.1:15014
            - --proxy-image={{ .Values.proxy.image | default (include "glassmesh.image" .) }}
            {{- range $flag, $value := omit .Values.proxy "image" }}
            {{- if $value }}
            - {{ printf "--%s=%v" $flag $value | quote }}
            {{- end }}
            {{- end }}
            {{- with .Values.ingress.takeOver }}
            - --take-over={{ join "," . }}
            {{- end }}
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: { fieldPath: status.podIP }
          ports:
            - { name: tls-xds, containerPort: 15012 }
            - { name: https-webhooks, containerPort: 15017 }
            - { name: http-health, containerPort: 8080 }
          readinessProbe:
            httpGet: { path: /ready, port: http-health }
            periodSeconds: 2
            timeoutSeconds: 10
          # It does not depend on the API server, so a replica goes on serving through an outage.
          livenessProbe:
            httpGet: { path: /live, port: http-health }
            periodSeconds: 20
            timeoutSeconds: 20
            failureThreshold: 6
          # The Service stops sending requests here before the ports close.
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
          resources: {{ toJson .Values.resources }}
          securityContext: {{- include "glassmesh.unprivileged" . | nindent 12 }}
---
# Istio's name and ports, so that its agent finds glassmesh.
apiVersion: v1
kind: Service
metadata:
  name: istiod
  namespace: {{ .Release.Namespace }}
  labels: {{- include "glassmesh.labels" . | nindent 4 }}
spec:
  selector: { app: glassmesh }
  ports:
    - { name: tls-xds, port: 15012, targetPort: tls-xds }
    - { name: https-webhooks, port: 443, targetPort: https-webhooks }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: glassmesh
  namespace: {{ .Release.Namespace }}
  labels: {{- include "glassmesh.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: glassmesh }
