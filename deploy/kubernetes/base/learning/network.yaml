apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: replay}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: replay}}
  ingress:
    - from: [{podSelector: {matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [learner, actor]}]}}]
      ports: [{port: 50052}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: learner}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: learner}}
  ingress:
    - from: [{podSelector: {matchLabels: {app.kubernetes.io/component: actor}}}]
      ports: [{port: 50053}]
