#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/base/matrix.h"

namespace empower {

// A file's rows as they stand, before they are sorted into episodes. Each member that is not empty
// has one entry for each row of `observations`.
struct Log {
  Matrix observations;
  Matrix actions;  // NaN where the file has none.
  Matrix next_observations;
  std::vector<bool> terminals;    // These may mark a goal rather than an end.
  std::vector<bool> timeouts;     // These always mark an end.
  std::vector<bool> starts;       // These mark an episode's first row.
  std::vector<int64_t> episodes;  // Labels, counted from 0 in order of appearance.
  // Only to tell what a terminal means. NaN where a file's value is not a number.
  std::vector<float> rewards;
  std::vector<float> successes;
  // It has the simulator's state, as OGBench's files do.
  bool from_simulator = false;

  std::vector<std::string> observation_names;  // By column; empty if the file has none.
  std::vector<std::string> action_names;       // By number, if the actions are named.
  std::vector<std::string> notes;              // What each array or column was taken for.
  std::vector<std::string> judgements;         // What was decided from the numbers.
};

// What users can say about a file that its own names and numbers do not.
struct DataOptions {
  // An array's name or, for CSV, a list of columns as ParseColumns takes it. Empty to go by names.
  std::string observations;
  std::string actions;
  std::string episodes;
  // What an unmarked, impossibly large step means: "cut" for a reset, "keep" for a teleport, or
  // "auto".
  std::string jumps = "auto";
  // What a terminal means: "dead-end", "timeout", "success" or "auto".
  std::string terminals = "auto";
};

}  // namespace empower
