empower_library(estimator empower_nn empower_rpc)
file(GLOB model_sources CONFIGURE_DEPENDS */*.cc)
target_sources(empower_estimator PRIVATE ${model_sources})
set_source_files_properties(cells/future_heads.cc PROPERTIES COMPILE_OPTIONS
  "-O3;-ffp-contract=fast;-mprefer-vector-width=512")
if(EMPOWER_SANITIZERS STREQUAL thread) # The instruction set is chosen before TSan has started.
  set_property(SOURCE cells/future_heads.cc APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=thread)
endif()
