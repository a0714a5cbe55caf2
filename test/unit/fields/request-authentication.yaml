apiVersion: security.istio.io/v1
kind: RequestAuthentication
metadata: { name: tokens, namespace: shop }
spec:
  selector: { matchLabels: { app: web } }
  jwtRules:
    - issuer: issuer
      audiences: [shop]
      jwks: '{"keys": [{"kid": "1", "kty": "oct", "k": "c2VjcmV0"}]}'
      fromHeaders: [{ name: x-token, prefix: "Token " }]
      fromParams: [token]
      fromCookies: [session]
      outputPayloadToHeader: x-payload
      forwardOriginalToken: true
      outputClaimToHeaders: [{ header: x-user, claim: sub }]
      spaceDelimitedClaims: [roles]
---
apiVersion: security.istio.io/v1
kind: RequestAuthentication
metadata: { name: gateway, namespace: shop }
spec:
  targetRef: { group: gateway.networking.k8s.io, kind: Gateway, name: edge }
  jwtRules: [{ issuer: issuer }]
---
apiVersion: security.istio.io/v1
kind: RequestAuthentication
metadata: { name: gateways, namespace: shop }
spec:
  targetRefs: [{ group: gateway.networking.k8s.io, kind: Gateway, name: edge }]
  jwtRules: [{ issuer: issuer }]
