# Nothing comes in unless another policy allows it, and only name look-ups leave the namespace.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: default}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - to: [{podSelector: {}}]
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: secrets}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: secrets}}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 443}, {port: 6443}, {port: 8443}] # Where API servers listen.
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: estimator}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: estimator}}
  ingress:
    - from:
        - podSelector: {matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [replay, actor]}]}
        - {namespaceSelector: {}, podSelector: {matchLabels: {empower-client: "true"}}}
      ports: [{port: 50051}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: metrics}
spec:
  podSelector: {}
  ingress:
    - from: [{podSelector: {matchLabels: {app.kubernetes.io/component: prometheus}}}]
      ports: [{port: 9100}]
