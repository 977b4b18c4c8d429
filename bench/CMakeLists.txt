find_package(benchmark CONFIG REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(empower_bench ${sources})
target_link_libraries(empower_bench PRIVATE empower_cli benchmark::benchmark)
