empower_library(base
  absl::absl_check absl::absl_log absl::flat_hash_map absl::flat_hash_set absl::status_macros
  absl::statusor absl::str_format absl::strings absl::synchronization absl::time
  indicators::indicators nlohmann_json::nlohmann_json OpenSSL::Crypto yaml-cpp::yaml-cpp)
