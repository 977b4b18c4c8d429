# What `./run sanitize` builds: the tests of the parsers and of the threaded classes.
add_library(empower_sanitizer_support OBJECT EXCLUDE_FROM_ALL canary_test.cc mutex.cc)
target_link_libraries(empower_sanitizer_support PUBLIC empower_base GTest::gmock)
target_compile_definitions(empower_sanitizer_support PRIVATE
  EMPOWER_SANITIZERS="${EMPOWER_SANITIZERS}")

file(GLOB sources CONFIGURE_DEPENDS ../fuzz/*.cc ../replay/*.cc ../support/*.cc
  ../base/threads_test.cc ../data/*.cc ../estimator/query_queue_test.cc ../learner/*queue_test.cc
  ../nn/mlp_test.cc ../nn/operations_test.cc ../rpc/open_streams_test.cc)
add_executable(empower_sanitized EXCLUDE_FROM_ALL)
empower_sources(empower_sanitized ${sources})
# These sources are linted as part of empower_tests.
set_target_properties(empower_sanitized PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(empower_sanitized PRIVATE empower_sanitizer_support empower_cli)
target_compile_definitions(empower_sanitized PRIVATE
  EMPOWER_PYTHON="${PYTHON}" EMPOWER_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
target_link_options(empower_sanitized PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/mutex.map)
