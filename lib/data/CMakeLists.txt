empower_library(data empower_base PkgConfig::libzip CURL::libcurl HighFive::HighFive absl::btree absl::inlined_vector)
