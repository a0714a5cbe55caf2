{{- $mine := dict "key" "istio.io/rev" "operator" "In" "values" (list "default") }}
{{- $noRevision := dict "key" "istio.io/rev" "operator" "DoesNotExist" }}
{{- $noSwitch := dict "key" "istio-injection" "operator" "DoesNotExist" }}
{{- $enabled := dict "key" "istio-injection" "operator" "In" "values" (list "enabled") }}
{{- $optedIn := dict "key" "sidecar.istio.io/inject" "operator" "In" "values" (list "true") }}
{{- $notOptedOut := dict "key" "sidecar.istio.io/inject" "operator" "NotIn" "values" (list "false") }}
{{- /* Each way of asking for a proxy: what it needs of the namespace, and of the pod. No pod meets two. */}}
{{- $ways := dict
  "namespace" (list (list $enabled) (list $notOptedOut))
  "namespace-revision" (list (list $mine $noSwitch) (list $notOptedOut))
  "pod" (list (list $noRevision $noSwitch) (list $optedIn $noRevision))
  "pod-revision" (list (list $noRevision $noSwitch) (list $notOptedOut $mine)) -}}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: glassmesh
  labels: {{- include "glassmesh.labels" . | nindent 4 }}
webhooks:
  {{- range $name, $selectors := $ways }}
  - name: {{ $name }}.injection.glassmesh.io
    clientConfig:
      {{ include "glassmesh.clientConfig" (list $ "/inject") }}
    rules:
      - { apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE] }
    namespaceSelector: { matchExpressions: {{ toJson (first $selectors) }} }
    objectSelector: { matchExpressions: {{ toJson (last $selectors) }} }
    # A pod that started without its proxy would be outside every policy.
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]
  {{- end }}
