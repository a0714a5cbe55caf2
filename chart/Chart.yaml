apiVersion: v2
name: glassmesh
description: An Istio-compatible control plane and Ingress controller that shows what each line of config did
type: application
version: 0.1.0
appVersion: 0.1.0
# Native sidecars and the sleep hook are on by default from here.
kubeVersion: ">=1.30.0-0"
