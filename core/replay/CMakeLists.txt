empower_library(replay empower_data absl::crc32c SQLiteCpp)
