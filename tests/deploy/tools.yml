# What `./run check-deploy` needs from conda-forge.
name: empower-deploy-tools
channels:
  - conda-forge
  - nodefaults
dependencies:
  - docker-compose=5.5.1
  - etcd=3.4.16
  - grpcurl=1.9.3
  - kubernetes-client=1.34.3
  - kubernetes-server=1.34.3
  - micromamba=2.9.0
