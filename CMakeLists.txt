cmake_minimum_required(VERSION 4.4)
project(empower VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON) # The clients are shared libraries.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")

option(EMPOWER_CORE_ONLY "Only the estimator and the methods, with their tests and timings" OFF)

foreach(package absl dnnl indicators nlohmann_json re2 TBB Torch yaml-cpp)
  find_package(${package} CONFIG REQUIRED)
endforeach()
find_package(OpenMP REQUIRED)
find_package(OpenSSL REQUIRED)
set(folders lib/base lib/data lib/nn lib/agents core/estimator core/methods)

if(NOT EMPOWER_CORE_ONLY)
  foreach(package Protobuf gRPC CLI11 FastFloat HighFive mujoco prometheus-cpp SQLiteCpp)
    find_package(${package} CONFIG REQUIRED)
  endforeach()
  find_package(CURL REQUIRED)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
  find_library(ARROW_LIBRARY arrow REQUIRED)
  find_library(PARQUET_LIBRARY parquet REQUIRED)
  find_library(CAIRO_LIBRARY cairo REQUIRED)
  find_package(Freetype REQUIRED)
  find_path(BOOST_HEADERS boost/math/distributions.hpp REQUIRED)
  list(APPEND folders
    lib/logs lib/envs lib/collect lib/analysis lib/report core/replay core/run
    proto services/rpc services/estimator services/replay services/learner services/actor
    app cli clients/cpp clients/native)
endif()

set(least_gcc 16)
if(TARGET torch_cuda) # LibTorch's CMake files run nvcc, which does not accept GCC 16.
  set(least_gcc 15)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS least_gcc)
  message(FATAL_ERROR "empower needs GCC ${least_gcc}; this is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

include(cmake/targets.cmake)

foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
