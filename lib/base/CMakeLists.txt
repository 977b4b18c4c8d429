empower_library(base
  absl::absl_check absl::absl_log absl::flat_hash_map absl::flat_hash_set
  absl::statusor absl::str_format absl::strings absl::synchronization absl::time
  indicators::indicators nlohmann_json::nlohmann_json OpenSSL::Crypto re2::re2 yaml-cpp::yaml-cpp)
