empower_library(logs empower_data absl::btree CURL::libcurl HighFive::HighFive PkgConfig::libzip
  ${PARQUET_LIBRARY} ${ARROW_LIBRARY})
