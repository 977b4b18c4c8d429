# The baselines of `./run bench`. OGBench needs its own MuJoCo.
name: empower-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch=2.13.0=cpu_mkl*
  - pip
  - pip:
      - envpool==1.2.7
      - jax==0.10.2
      - mujoco==3.2.7
      - ogbench==1.2.2
      - optax==0.2.6
