empower_library(replay empower_logs empower_rpc absl::crc32c SQLite3::SQLite3)
