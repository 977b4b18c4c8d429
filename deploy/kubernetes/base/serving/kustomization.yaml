apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespace.yaml, secrets.yaml, estimator.yaml, network.yaml]
configMapGenerator:
  - name: run
    literals: [ENV=antmaze-medium, DATASET=collected.npz, PRESET=fast, SEED=0,
               EMPOWER_CACHE_DIR=/shared/files]
  - name: settings
    files: [settings.yaml]
