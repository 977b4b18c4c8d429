# libempower_native.so, which the Python package loads.
add_library(empower_native SHARED EXCLUDE_FROM_ALL)
file(GLOB sources CONFIGURE_DEPENDS *.cc)
empower_sources(empower_native ${sources})
target_link_libraries(empower_native PRIVATE empower_app)
target_link_options(empower_native PRIVATE LINKER:--as-needed LINKER:--exclude-libs,ALL LINKER:--no-undefined)
