# What `./run sanitize` builds: the tests of the parsers and of the threaded classes.
file(GLOB sources CONFIGURE_DEPENDS ../fuzz/*.cc ../replay/*.cc ../support/*.cc)
list(APPEND sources
  ../base/threads_test.cc ../data/checkpoint_test.cc ../data/tensor_file_test.cc
  ../estimator/query_queue_test.cc ../learner/batch_queue_test.cc
  ../learner/evaluation_queue_test.cc ../nn/mlp_test.cc
  ../nn/operations_test.cc canary_test.cc mutex.cc)
list(APPEND sources ../../cli/process.cc ../../services/learner/batch_queue.cc
  ../../services/learner/evaluation_queue.cc ../../services/learner/handler.cc)
add_executable(empower_sanitized EXCLUDE_FROM_ALL ${sources})
target_link_libraries(empower_sanitized PRIVATE
  empower_agents empower_estimator empower_replay GTest::gmock)
target_compile_definitions(empower_sanitized PRIVATE
  EMPOWER_PYTHON="${PYTHON}" EMPOWER_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
target_link_options(empower_sanitized PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/mutex.map)
set_source_files_properties(canary_test.cc PROPERTIES
  COMPILE_DEFINITIONS EMPOWER_SANITIZERS="${EMPOWER_SANITIZERS}")
