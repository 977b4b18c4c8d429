empower_library(logs
  empower_data absl::btree absl::inlined_vector CURL::libcurl HighFive::HighFive PkgConfig::libzip)
