empower_library(estimator empower_nn)
set_source_files_properties(cells/future_heads.cc PROPERTIES COMPILE_OPTIONS
  "-O3;-ffp-contract=fast;-mprefer-vector-width=512")
empower_multiversioned(cells/future_heads.cc)
