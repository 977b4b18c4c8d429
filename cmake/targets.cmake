# Settings shared by all of the project's own code.
add_library(empower_options INTERFACE)
target_include_directories(empower_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(empower_options INTERFACE ABSL_DEFINE_UNQUALIFIED_STATUS_MACROS)
# Designated initialisers leave members to their defaults on purpose, and RETURN_IF_ERROR guards its
# own `else` in a way that GCC does not see.
target_compile_options(empower_options INTERFACE
  -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-dangling-else)

# empower_library(<name> <dependency>...): the current folder's sources, bar main.cc, as
# library empower_<name>.
function(empower_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  list(FILTER sources EXCLUDE REGEX "/main.cc$")
  add_library(empower_${name} STATIC ${sources})
  target_link_libraries(empower_${name} PUBLIC empower_options ${ARGN})
endfunction()

# empower_embed(<target> <function> <file>): defines `std::string_view empower::<function>()`, which
# returns the file's bytes, so that the executable needs no files beside it.
function(empower_embed target function file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cc)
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
