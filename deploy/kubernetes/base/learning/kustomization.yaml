apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [trainer.yaml, replay.yaml, learner.yaml, actor.yaml, network.yaml]
