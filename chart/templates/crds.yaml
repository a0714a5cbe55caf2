{{- /* A CRD that belongs to someone else is left alone. Helm 4 would apply a crds/ folder over it. */}}
{{- range splitList "\n---\n" (.Files.Get "files/crds.yaml") }}
{{- $name := (fromYaml .).metadata.name }}
{{- $found := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" $name }}
{{- if or (not $found) (eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $found) $.Release.Name) }}
---
{{ . }}
{{- end }}
{{- end }}
