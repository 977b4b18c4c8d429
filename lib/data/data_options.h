#pragma once

#include <cstdint>
#include <string>

namespace empower {

// The rules by which a log is read. Models and runs of estimator format 3 and before were made by
// the former ones, and need their dataset as it was then.
enum class Rules : bool { kCurrent, kFormer };

// What users can say about a file that its own names and numbers do not. See docs/data.md.
struct DataOptions {
  // An array's name or, for CSV, a list of columns as ParseColumns takes it. Empty to go by names.
  std::string observations;
  std::string actions;
  std::string episodes;
  std::string clock;  // Or "none".
  std::string ends;   // NAME, or NAME=VALUE if not 1 marks them.
  // How many environments take turns in the rows, or 0 if that is not said.
  int64_t envs = 0;
  // One run without resets, whatever the marks say.
  bool unbroken = false;
  // Whether the row after a marked one holds the final observation, "next-step", or the new
  // episode's first, "same-step".
  std::string autoreset = "auto";
  // Whether a row's action is the "next" one from its observation, or the "previous" one.
  std::string logged_action = "auto";
  // What an unmarked, impossibly large step means: "cut" for a reset or "keep" for a teleport.
  std::string jumps = "auto";
  // What a terminal means: "dead-end", "timeout" or "success".
  std::string terminals = "auto";

  Rules rules = Rules::kCurrent;
};

}  // namespace empower
