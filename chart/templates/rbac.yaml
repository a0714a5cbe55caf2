apiVersion: v1
kind: ServiceAccount
metadata:
  name: glassmesh
  namespace: {{ .Release.Namespace }}
  labels: {{- include "glassmesh.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: glassmesh
  labels: {{- include "glassmesh.labels" . | nindent 4 }}
rules:
  # The mesh's inputs.
  - apiGroups: [""]
    resources: [namespaces, nodes, pods, services, configmaps, secrets]
    verbs: [list, watch]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses, ingressclasses]
    verbs: [list, watch]
  - apiGroups: [glassmesh.io]
    resources: [ingressparameters, clusteringressparameters]
    verbs: [list, watch]
  - apiGroups: [elbv2.k8s.aws]
    resources: [ingressclassparams]
    verbs: [list, watch]
  - apiGroups: [networking.istio.io, security.istio.io, telemetry.istio.io, extensions.istio.io, config.istio.io]
    resources: ["*"]
    verbs: [list, watch]
  # When a kind that the cluster lacks is defined.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch]
  # Status and Events.
  - apiGroups: [networking.istio.io, security.istio.io, telemetry.istio.io, extensions.istio.io, config.istio.io]
    resources: ["*/status"]
    verbs: [patch]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  # The mesh's root certificate in each namespace.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [istio-ca-root-cert]
    verbs: [update]
  # Who holds a token, and what they may read.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  # The root certificate in its own webhooks.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    resourceNames: [glassmesh]
    verbs: [list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: glassmesh
  labels: {{- include "glassmesh.labels" . | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: glassmesh }
subjects:
  - { kind: ServiceAccount, name: glassmesh, namespace: {{ .Release.Namespace }} }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: glassmesh
  namespace: {{ .Release.Namespace }}
  labels: {{- include "glassmesh.labels" . | nindent 4 }}
rules:
  # The CA, the accepted versions and each replica's report. A report is named after its replica, so names cannot be listed.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create, update, patch, delete]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [glassmesh]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: glassmesh
  namespace: {{ .Release.Namespace }}
  labels: {{- include "glassmesh.labels" . | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: glassmesh }
subjects:
  - { kind: ServiceAccount, name: glassmesh, namespace: {{ .Release.Namespace }} }
