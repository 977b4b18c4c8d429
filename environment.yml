# The build and run environment. `./run` creates it in .env/ and recreates it when this file changes.
name: empower
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - gxx=16.2
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - pkg-config=0.29.2
  # Core libraries
  - libtorch=2.14.1=cpu_mkl*
  - libgrpc=1.83.1
  - libprotobuf=7.35.1
  - libabseil=20260526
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
  - libcurl=8.23
  - libsqlite=3.54.1 # ./run adds sqlitecpp=3.3.3 without its dependencies, which pin an older gtest.
  - libboost-headers=1.91
  - onednn=3.13
  - openssl=3.6
  - re2=2025.11.05
  - tbb-devel=2023.1
  - benchmark=1.9.5
  # Lint and tests; requirements-dev.txt has the Python packages
  - clang-tools=22.1.0
  - clang-22=22.1.0
  - buf=1.66.0
  - shellcheck=0.11.0
  - python=3.14
  - pip
