apiVersion: networking.istio.io/v1
kind: Gateway
metadata: { name: secrets, namespace: shop }
spec:
  selector: { istio: edge }
  servers:
    - name: front
      bind: 10.244.0.1
      defaultEndpoint: 127.0.0.1:80
      port: { number: 8443, name: https, protocol: HTTPS }
      hosts: [a.example.com]
      tls:
        mode: MUTUAL
        credentialName: front
        caCertCredentialName: clients
        subjectAltNames: [client]
        verifyCertificateSpki: [NvqYIYSbgK2vCJpQhObf77vv+bQWtc5ek5RIOwPiC9A=]
        verifyCertificateHash: [df6ff72fe9116521268f6f2dd4966f51df479883fe7037b39f75916ac3049d1a]
        minProtocolVersion: TLSV1_2
        maxProtocolVersion: TLSV1_3
        cipherSuites: [AES128-SHA]
    - port: { number: 8443, name: both, protocol: HTTPS }
      hosts: [b.example.com]
      tls: { mode: SIMPLE, credentialNames: [rsa, ecdsa] }
---
apiVersion: networking.istio.io/v1
kind: Gateway
metadata: { name: files, namespace: shop }
spec:
  servers:
    - port: { number: 8443, name: one, protocol: HTTPS }
      hosts: [a.example.com]
      tls: { mode: MUTUAL, serverCertificate: /cert, privateKey: /key, caCertificates: /root, caCrl: /crl }
    - port: { number: 8443, name: many, protocol: HTTPS }
      hosts: [b.example.com]
      tls:
        mode: SIMPLE
        tlsCertificates: [{ serverCertificate: /rsa, privateKey: /rsa-key, caCertificates: /root }]
    - port: { number: 8080, name: http, protocol: HTTP }
      hosts: [a.example.com]
      tls: { httpsRedirect: true }
---
apiVersion: networking.istio.io/v1
kind: Gateway
metadata: { name: target-port, namespace: shop }
spec:
  servers: [{ port: { number: 81, name: http, protocol: HTTP, targetPort: 8081 }, hosts: ["*"] }]
