empower_library(estimator empower_nn)
set_source_files_properties(cells/future_heads.cc PROPERTIES COMPILE_OPTIONS
  "-O3;-ffp-contract=fast;-mprefer-vector-width=512")
if(EMPOWER_SANITIZERS STREQUAL thread) # The instruction set is chosen before TSan has started.
  set_property(SOURCE cells/future_heads.cc APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=thread)
endif()
