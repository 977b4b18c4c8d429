# libempower.so, which `find_package(empower)` offers as empower::estimator.
add_library(empower_client SHARED estimator.cc)
set_target_properties(empower_client PROPERTIES OUTPUT_NAME empower EXPORT_NAME estimator)
target_sources(empower_client PUBLIC FILE_SET HEADERS BASE_DIRS include FILES include/empower/estimator.h)
target_compile_features(empower_client PUBLIC cxx_std_20)
target_link_libraries(empower_client PRIVATE empower_estimator)
target_link_options(empower_client PRIVATE LINKER:--as-needed LINKER:--exclude-libs,ALL)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(empower-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS empower_client EXPORT empower LIBRARY DESTINATION lib FILE_SET HEADERS)
install(EXPORT empower NAMESPACE empower:: FILE empower-config.cmake DESTINATION lib/cmake/empower)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/empower-config-version.cmake DESTINATION lib/cmake/empower)
