empower_library(replay empower_data empower_rpc absl::crc32c SQLite3::SQLite3)
