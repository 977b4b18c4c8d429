# Trains the estimator and the agent on a GPU each. The other pods keep the small image.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
patches:
  - target: {name: trainer|learner, kind: Job|StatefulSet}
    patch: |-
      - {op: replace, path: /spec/template/spec/containers/0/image, value: "empower-cuda:0.1.0"}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --device=cuda}
      - {op: add, path: /spec/template/spec/containers/0/resources/limits/nvidia.com~1gpu, value: 1}
      - {op: replace, path: /spec/template/spec/containers/0/resources/requests/memory, value: 4Gi}
      - {op: add, path: /spec/template/spec/tolerations, value: [{key: nvidia.com/gpu, operator: Exists}]}
