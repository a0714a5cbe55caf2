{{- if .Values.mixer.enabled }}
# It needs no right in Kubernetes. The control plane knows it by this account, and sends it the rules and a certificate.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: glassmesh-mixer
  namespace: {{ .Release.Namespace }}
  labels: {{- include "glassmesh.labels" . | nindent 4 }}
automountServiceAccountToken: false
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: glassmesh-mixer
  namespace: {{ .Release.Namespace }}
  labels: {{- include "glassmesh.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.mixer.replicas }}
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels: { app: glassmesh-mixer }
  template:
    metadata:
      labels:
        app: glassmesh-mixer
        sidecar.istio.io/inject: "false"
        {{- include "glassmesh.labels" . | nindent 8 }}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "42422"
    spec:
      serviceAccountName: glassmesh-mixer
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      priorityClassName: {{ quote .Values.priorityClassName }}
      {{- include "glassmesh.spread" "glassmesh-mixer" | nindent 6 }}
      containers:
        - name: mixer
          image: {{ .Values.mixer.image | default (include "glassmesh.image" .) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - mixer
            - --listen=[$(POD_IP)]:15004
            - --metrics=[$(POD_IP)]:42422
            {{- range .Values.mixer.adapters }}
            - {{ printf "--adapter=%s" . | quote }}
            {{- end }}
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: { fieldPath: status.podIP }
          ports:
            - { name: tls-mixer, containerPort: 15004 }
            - { name: http-metrics, containerPort: 42422 }
          readinessProbe:
            httpGet: { path: /ready, port: http-metrics }
            periodSeconds: 2
            timeoutSeconds: 10
          livenessProbe:
            httpGet: { path: /live, port: http-metrics }
            periodSeconds: 20
            timeoutSeconds: 20
          # The Service stops sending connections here before the port closes.
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
          resources: {{ toJson .Values.mixer.resources }}
          securityContext: {{- include "glassmesh.unprivileged" . | nindent 12 }}
          volumeMounts:
            - { name: root, mountPath: /var/run/secrets/istio, readOnly: true }
            - { name: token, mountPath: /var/run/secrets/tokens, readOnly: true }
      volumes:
        - name: root
          configMap: { name: istio-ca-root-cert }
        - name: token
          projected:
            sources:
              - serviceAccountToken: { path: istio-token, audience: istio-ca, expirationSeconds: 43200 }
---
apiVersion: v1
kind: Service
metadata:
  name: glassmesh-mixer
  namespace: {{ .Release.Namespace }}
  labels: {{- include "glassmesh.labels" . | nindent 4 }}
  annotations:
    networking.istio.io/exportTo: "~"
spec:
  selector: { app: glassmesh-mixer }
  ports:
    - { name: tls-mixer, port: 15004, targetPort: tls-mixer }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: glassmesh-mixer
  namespace: {{ .Release.Namespace }}
  labels: {{- include "glassmesh.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: glassmesh-mixer }
{{- end }}
