#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "lib/data/dataset.h"
#include "lib/logs/log.h"

namespace empower {

// How a log says that an episode ended.
enum class Ending : uint8_t {
  kCutOff,    // By anything but a terminal alone.
  kTerminal,  // By a terminal, which may be a failure or a time limit.
  kSuccess,   // By a terminal, with a success flag or a reward that shows it was the aim.
};

// The ending of each episode of `log`, given the rows that carry their marks.
std::vector<Ending> EndingsOf(const Log& log, const std::vector<int64_t>& marked_rows);

// The episodes that end in a dead end, by the rules of docs/data.md, and a judgement in `data` if
// any ends in a terminal. `policy` is DataOptions::terminals. `timeouts_apart` says that the file
// has a column of its own for time limits.
std::vector<int64_t> FindDeadEnds(Dataset& data, const std::vector<Ending>& endings,
                                  std::string_view policy, bool timeouts_apart);

}  // namespace empower
