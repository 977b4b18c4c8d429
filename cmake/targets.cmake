# Settings shared by all of the project's own code.
add_library(empower_options INTERFACE)
target_include_directories(empower_options INTERFACE ${PROJECT_SOURCE_DIR})
# Designated initialisers leave members to their defaults on purpose.
target_compile_options(empower_options INTERFACE -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
target_compile_options(empower_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)

# For `./run sanitize`. Headers must not notice: some would change the layout of their classes from
# that in the prebuilt libraries.
set(EMPOWER_SANITIZERS "" CACHE STRING "What to pass to -fsanitize")
if(EMPOWER_SANITIZERS)
  target_compile_options(empower_options INTERFACE -O0 -g1 -w -fsanitize=${EMPOWER_SANITIZERS}
    -fno-sanitize-recover=all -U__SANITIZE_ADDRESS__ -U__SANITIZE_THREAD__ -U__has_feature
    -D_GLIBCXX_ASSERTIONS)
  if(EMPOWER_SANITIZERS STREQUAL thread)
    target_compile_definitions(empower_options INTERFACE _GLIBCXX_TSAN=1)
  else() # GCC cannot compile Abseil's hash tables with these. A null pointer still faults.
    target_compile_options(empower_options INTERFACE
      -fno-sanitize=null,nonnull-attribute,returns-nonnull-attribute)
  endif()
  target_link_options(empower_options INTERFACE -fsanitize=${EMPOWER_SANITIZERS})
endif()

# Parsing LibTorch's and gRPC's headers is most of the work of compiling and linting, so a folder's
# sources are compiled as one. Names that are local to a file must not clash in its folder.
option(EMPOWER_UNITY "Compile each folder as one translation unit" ON)

# empower_sources(<target> <source>...): adds sources, given by absolute paths.
function(empower_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ${EMPOWER_UNITY} UNITY_BUILD_MODE GROUP UNITY_BUILD_RELOCATABLE ON)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# empower_library(<name> <dependency>...): the sources in and below the current folder, as
# library empower_<name>.
function(empower_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  add_library(empower_${name} STATIC)
  empower_sources(empower_${name} ${sources})
  target_link_libraries(empower_${name} PUBLIC empower_options ${ARGN})
endfunction()

# empower_multiversioned(<source>...): for sources that choose an instruction set as the program is
# loaded, which is before TSan has started.
function(empower_multiversioned)
  if(EMPOWER_SANITIZERS STREQUAL thread)
    set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=thread)
  endif()
endfunction()

# empower_embed(<target> <function> <file>): defines `std::string_view empower::<function>()`, which
# returns the file's bytes, so that the executable needs no files beside it.
function(empower_embed target function file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.embedded.cc)
  file(CONFIGURE OUTPUT ${source} CONTENT [[
#include <string_view>
namespace empower {
std::string_view @function@() {
  static const unsigned char kBytes[] = {
#embed "@file@"
  };
  return {reinterpret_cast<const char*>(kBytes), sizeof kBytes};
}
}  // namespace empower
]] @ONLY)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file})
  target_sources(${target} PRIVATE ${source})
endfunction()
