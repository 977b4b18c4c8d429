find_package(GTest CONFIG REQUIRED)
find_program(PYTHON python3 REQUIRED)
include(GoogleTest)

add_executable(empower_tests)
target_link_libraries(empower_tests PRIVATE empower_estimator empower_methods GTest::gmock)
target_compile_options(empower_tests PRIVATE -O0)  # They compile in half the time.
target_compile_definitions(empower_tests PRIVATE
  EMPOWER_PYTHON="${PYTHON}" EMPOWER_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
gtest_discover_tests(empower_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 280)

if(EMPOWER_CORE_ONLY)
  file(GLOB sources CONFIGURE_DEPENDS estimator/*.cc methods/*.cc nn/*.cc support/*.cc)
  empower_sources(empower_tests ${sources})
  return()
endif()

add_subdirectory(sanitize)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/sanitize/[a-z_]+.cc$")
empower_sources(empower_tests ${sources})
target_link_libraries(empower_tests PRIVATE empower_app)
target_compile_definitions(empower_tests PRIVATE EMPOWER_PROGRAM="$<TARGET_FILE:empower>")
add_dependencies(empower_tests empower empower_native)

foreach(suite files client wrappers install stored curves security survival storage overload compare worlds
    known_answers discrete terminals trust outputs matching logs progress repeating
    formats model acting)
  add_test(NAME Python.${suite}
    COMMAND ${PYTHON} -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/python/test_${suite}.py)
  set_tests_properties(Python.${suite} PROPERTIES TIMEOUT 400
    ENVIRONMENT "EMPOWER=$<TARGET_FILE:empower>;EMPOWER_BUILD=${PROJECT_BINARY_DIR};EMPOWER_LIBRARY=$<TARGET_FILE:empower_native>")
endforeach()

# Built here too so that it is linted; the install test builds it as a user would.
add_executable(score_one ${PROJECT_SOURCE_DIR}/examples/cpp/score_one.cc)
target_link_libraries(score_one PRIVATE empower_client)
add_dependencies(empower_tests score_one)
