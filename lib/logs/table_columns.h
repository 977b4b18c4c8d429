#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/base/status.h"
#include "lib/data/data_options.h"
#include "lib/logs/table_reader.h"

namespace empower {

// Which columns of a table play which part, by the user's flags and else by their names.
struct TableColumns {
  using Indices = std::vector<int64_t>;

  Indices observations;
  Indices actions;
  Indices next_observations;
  Indices terminals;
  Indices timeouts;
  Indices starts;
  Indices episodes;
  Indices clock;  // One at most.
  Indices rewards;
  Indices successes;
  Indices masks;
  Indices remarks;  // Those that would be observations, but start with words.

  // For a reader that has not moved yet. `t_is_state` says that a column `t` or `T` is no time.
  static absl::StatusOr<TableColumns> Of(const TableReader& table, const DataOptions& options,
                                         bool t_is_state = false);

  // What each column was taken for. Refuses a name that is used and stands twice.
  absl::StatusOr<std::vector<std::string>> Notes(const std::vector<std::string>& names) const;
};

std::vector<std::string> NamesOf(const std::vector<int64_t>& columns,
                                 const std::vector<std::string>& names);

}  // namespace empower
