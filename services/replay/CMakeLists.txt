empower_library(replay empower_data empower_rpc SQLite3::SQLite3)
