apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: glassmesh
  labels: {{- include "glassmesh.labels" . | nindent 4 }}
webhooks:
  - name: validation.glassmesh.io
    clientConfig:
      {{ include "glassmesh.clientConfig" (list . "/validate") }}
    rules:
      - apiGroups: [networking.istio.io, security.istio.io, telemetry.istio.io, extensions.istio.io, config.istio.io]
        apiVersions: ["*"]
        resources: ["*"]
        operations: [CREATE, UPDATE]
    failurePolicy: {{ .Values.validation.failurePolicy }}
    sideEffects: None
    timeoutSeconds: 15
    admissionReviewVersions: [v1]
