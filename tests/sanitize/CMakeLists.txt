# What `./run sanitize` builds: the tests of the parsers and of the threaded classes.
add_library(empower_sanitizer_support OBJECT EXCLUDE_FROM_ALL canary_test.cc mutex.cc)
target_link_libraries(empower_sanitizer_support PUBLIC empower_base GTest::gmock)
target_compile_definitions(empower_sanitizer_support PRIVATE
  EMPOWER_SANITIZERS="${EMPOWER_SANITIZERS}")

# empower_sanitized_tests(<target> <library> <pattern>...)
function(empower_sanitized_tests target library)
  file(GLOB sources CONFIGURE_DEPENDS ../support/t*.cc ${ARGN})
  add_executable(${target} EXCLUDE_FROM_ALL)
  empower_sources(${target} ${sources})
  # These sources are linted as part of empower_tests.
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(${target} PRIVATE empower_sanitizer_support ${library})
  target_compile_definitions(${target} PRIVATE
    EMPOWER_PYTHON="${PYTHON}" EMPOWER_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
  target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/mutex.map)
endfunction()

# What builds quickly, since it needs neither LibTorch nor gRPC.
set(quick ../base/threads_test.cc ../data/*.cc ../replay/*.cc)
empower_sanitized_tests(empower_sanitized_quick "empower_logs;empower_replay;GTest::gmock_main" ${quick})
empower_sanitized_tests(empower_sanitized empower_app ${quick} ../fuzz/*.cc ../support/main.cc
  ../nn/mlp_test.cc ../nn/operations_test.cc ../run/*.cc ../services/*queue_test.cc
  ../services/open_streams_test.cc)
