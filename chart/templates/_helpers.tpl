{{- define "glassmesh.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{- define "glassmesh.labels" -}}
app.kubernetes.io/part-of: glassmesh
app.kubernetes.io/instance: {{ .Release.Name }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* Takes a list of the root context and a path. glassmesh fills in caBundle. */}}
{{- define "glassmesh.clientConfig" -}}
service: { name: istiod, namespace: {{ (first .).Release.Namespace }}, port: 443, path: {{ last . }} }
{{- end }}

{{/* Takes the value of the label `app`. */}}
{{- define "glassmesh.spread" -}}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: { app: {{ . }} }
{{- end }}

{{- define "glassmesh.unprivileged" -}}
runAsNonRoot: true
runAsUser: 1337
runAsGroup: 1337
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: { drop: [ALL] }
seccompProfile: { type: RuntimeDefault }
{{- end }}
