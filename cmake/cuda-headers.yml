# With these, `./run lint` compiles the CUDA-only code.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-version=13
  - cuda-cudart-dev_linux-64
  - cuda-crt-dev_linux-64
