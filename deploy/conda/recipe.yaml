# `./run package` builds this.
context:
  device: ${{ env.get("EMPOWER_DEVICE") }}
  gcc: ${{ "15.3.*" if device == "cuda" else "16.2.*" }} # nvcc does not accept 16.

package:
  name: empower
  version: 0.1.0

source:
  path: ../..
  filter: [CMakeLists.txt, LICENSE, app/**, cli/**, clients/cpp/**, clients/native/**, cmake/**, configs/**, core/**, lib/**, proto/**, services/**]

build:
  string: ${{ device }}_0
  script:
    env:
      CCACHE_DIR: ${{ env.get("CCACHE_DIR") }}
      CCACHE_COMPILERCHECK: "%compiler% -dumpfullversion"
    content:
      # The project's own flags, as tested, in place of conda's.
      - unset CFLAGS CPPFLAGS CXXFLAGS
      - >-
        cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF
        -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
      - cmake --build build -j "$CPU_COUNT"
      - cmake --install build --strip

requirements:
  build:
    - gcc_linux-64 ${{ gcc }}
    - gxx_linux-64 ${{ gcc }}
    - sysroot_linux-64 2.34.*
    - ccache
    - cmake >=4.4
    - ninja
    - pkg-config
    - if: device == "cuda"
      then: [cuda-nvcc, cuda-version 13.*]
  host:
    # 2.13 is the newest with a build that does without MKL, which the image uses.
    - if: device == "cpu"
      then: [libtorch ==2.13.0 cpu_generic*]
      else: [libtorch ==2.10.0 cuda130_mkl*, cuda-libraries-dev, cuda-nvtx-dev, cuda-version 13.*]
    - cairo
    - cli11 2.7.*
    - font-ttf-ubuntu
    - fast_float
    - freetype
    - hdf5 # As new as conda-forge's Arrow allows.
    - highfive 3.3.*
    - indicators 2.3.*
    - libabseil
    - libboost-headers
    - libcurl
    - libgrpc
    - libmujoco 3.12.*
    - libparquet
    - libarrow
    - libprotobuf
    - libsqlite
    - libzip
    - llvm-openmp
    - nlohmann_json
    - onednn 3.13.*
    - openssl 3.*
    - prometheus-cpp 1.3.*
    - re2
    - sqlitecpp 3.3.*
    - tbb-devel
    - yaml-cpp 0.8.*
  run:
    - if: device == "cuda"
      then: [libtorch * cuda*]

tests:
  - script:
      - empower settings --preset paper

about:
  summary: Estimates empowerment from reward-free logs, and explores with it
  license: MIT
  license_file: LICENSE
