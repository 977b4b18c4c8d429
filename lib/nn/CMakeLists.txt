# oneDNN comes first: LibTorch exports parts of its own copy, and a mix of the two is 4 times slower.
empower_library(nn empower_data DNNL::dnnl torch OpenMP::OpenMP_CXX TBB::tbb)
target_link_options(empower_nn INTERFACE "SHELL:-Wl,--push-state,--no-as-needed -ldnnl -Wl,--pop-state")
set_source_files_properties(kernels.cc PROPERTIES COMPILE_OPTIONS
  "-O3;-fno-math-errno;-fno-trapping-math;-ffp-contract=fast;-mprefer-vector-width=512")
empower_multiversioned(kernels.cc)
if(TARGET torch_cuda)
  set_source_files_properties(step_runner.cc PROPERTIES COMPILE_DEFINITIONS EMPOWER_CUDA)
endif()
