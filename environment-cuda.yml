# The environment of `./run --cuda`. The newest CUDA LibTorch needs an older gRPC, Protobuf and Abseil.
name: empower-cuda
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - gxx=15.3 # The newest that nvcc accepts.
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - pkg-config=0.29.2
  - cuda-version=13
  - cuda-nvcc
  - cuda-libraries-dev
  - cuda-nvtx-dev
  # Core libraries
  - libtorch=2.10.0=cuda130_mkl*
  - libgrpc=1.80
  - libprotobuf=6.33.5
  - libabseil=20260107
  - libmujoco=3.12
  - prometheus-cpp=1.3.0
  - gtest=1.18
  # Supporting libraries
  - cli11=2.7.2
  - yaml-cpp=0.8.0
  - nlohmann_json=3.12.0
  - libzip=1.12.1
  - cairo=1.18.6
  - freetype=2.14
  - fast_float=8.1
  - indicators=2.3
  - hdf5=2.2.0
  - highfive=3.3.0
  - libcurl=8
  - libsqlite=3.54.1 # ./run adds sqlitecpp=3.3.3 without its dependencies, which pin an older gtest.
  - libboost-headers=1.91
  - onednn=3.13
  - openssl=3.6
  - re2=2025.11.05
  - tbb-devel=2023.1
  - benchmark=1.9.5
  # Tests
  - python=3.14
  - pip
