#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "lib/base/files.h"
#include "lib/base/status.h"
#include "lib/data/chunk.h"

struct sqlite3;

namespace empower {

// What happened to the online episodes, to be applied in the order of the fields.
struct Changes {
  std::vector<Chunk> chunks;
  std::vector<std::pair<uint64_t, float>> maxima;  // By episode id.
  std::vector<uint64_t> removals;
  int64_t env_steps = 0;  // The total afterwards.
};

// The online episodes on disk, in SQLite. A removed episode's rows are deleted, so the file is
// bounded as the store in memory is. Not thread-safe.
class Journal {
 public:
  // Creates or reopens `path`. FAILED_PRECONDITION if another process has it open, or if it was
  // written for another dataset or model.
  static absl::StatusOr<Journal> Open(const fs::path& path, const std::string& data_id,
                                      const std::string& model_id);

  // All or nothing. Once it has returned, the changes survive the death of the process.
  absl::Status Write(const Changes& changes);
  // Passes what is stored to `apply`, a piece at a time.
  absl::Status Read(const std::function<absl::Status(const Changes&)>& apply);

 private:
  absl::Status Prepare(const std::string& data_id, const std::string& model_id);
  absl::Status WriteRows(const Changes& changes);

  fs::path path_;
  std::shared_ptr<sqlite3> database_;
};

}  // namespace empower
