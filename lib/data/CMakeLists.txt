empower_library(data empower_base PkgConfig::libzip re2::re2 CURL::libcurl HighFive::HighFive absl::inlined_vector)
