cmake_minimum_required(VERSION 4.4)
project(empower VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")

find_package(absl CONFIG REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(Torch CONFIG REQUIRED)
find_package(dnnl CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(mujoco CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(re2 CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(indicators CONFIG REQUIRED)
find_package(HighFive CONFIG REQUIRED)
find_package(CURL REQUIRED)
find_package(OpenMP REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
find_library(CAIRO_LIBRARY cairo REQUIRED)

set(least_gcc 16)
if(TARGET torch_cuda) # LibTorch's CMake files run nvcc, which does not accept GCC 16.
  set(least_gcc 15)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS least_gcc)
  message(FATAL_ERROR "empower needs GCC ${least_gcc}; this is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

include(cmake/targets.cmake)

foreach(folder
    proto
    lib/base lib/data lib/logs lib/envs lib/nn lib/agents lib/collect lib/analysis lib/report lib/rpc
    core/estimator
    services/estimator services/replay services/learner services/actor
    cli clients/cpp)
  add_subdirectory(${folder})
endforeach()

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
