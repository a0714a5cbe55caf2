// The Envoy API that istiod 1.29.6 was built with. What it lacks is marked as newer.
module glassmesh/schemas/istiod

go 1.26.0

require (
	github.com/envoyproxy/go-control-plane/contrib v1.36.1-0.20260108162445-88062bc404b3
	github.com/envoyproxy/go-control-plane/envoy v1.37.0
)
