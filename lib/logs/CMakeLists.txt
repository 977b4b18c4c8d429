empower_library(logs empower_data absl::btree CURL::libcurl FastFloat::fast_float HighFive::HighFive PkgConfig::libzip
  ${PARQUET_LIBRARY} ${ARROW_LIBRARY})
# OpenSSL comes first: Parquet's library exports its own copy, which would stand in for ours in TLS.
target_link_options(empower_logs INTERFACE "SHELL:-Wl,--push-state,--no-as-needed -lssl -lcrypto -Wl,--pop-state")
