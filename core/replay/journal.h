#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/replay/chunk.h"
#include "lib/base/files.h"
#include "lib/base/status.h"

namespace SQLite {  // NOLINT(readability-identifier-naming)
class Database;
}

namespace empower {

// What happened to the online episodes, to be applied in the order of the fields.
struct Changes {
  std::vector<Chunk> chunks;
  std::vector<std::pair<uint64_t, std::vector<float>>> scores;  // Each observation's Ê, by episode.
  std::vector<uint64_t> removals;
  int64_t env_steps = 0;  // The total afterwards.
};

// The online episodes on disk, in SQLite. A removed episode's rows are deleted, so the file is
// bounded as the store in memory is. Not thread-safe.
class Journal {
 public:
  // Creates or reopens `path`. FAILED_PRECONDITION if another process has it open, or if it was
  // written for another dataset or model. An empty `model_id`, given or stored, fits any model.
  static absl::StatusOr<Journal> Open(const fs::path& path, const std::string& data_id,
                                      const std::string& model_id);
  // The dataset that a store was written for; empty if it is missing, in use or unreadable.
  static std::string DataIdOf(const fs::path& path);

  // All or nothing. Once it has returned, the changes survive a kill or a power cut.
  absl::Status Write(const Changes& changes);
  // From the first call on, what is written survives only once this has been called again.
  absl::Status CommitAndBegin();
  // Passes what is stored to `apply`, a piece at a time, showing progress. Damage is DATA_LOSS.
  absl::Status Read(const std::function<absl::Status(const Changes&)>& apply);

  // Ê of the dataset's rows as stored, or else from `compute`, which is then stored.
  absl::StatusOr<std::vector<float>> Scores(
      const std::function<absl::StatusOr<std::vector<float>>()>& compute);

 private:
  absl::Status Prepare(const std::string& data_id, const std::string& model_id);
  absl::Status ReadRows(const std::function<absl::Status(const Changes&)>& apply);

  fs::path path_;
  std::shared_ptr<SQLite::Database> database_;
  bool is_holding_ = false;
};

}  // namespace empower
