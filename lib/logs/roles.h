#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/status.h"
#include "lib/data/data_options.h"

namespace empower {

// What an array or a column is, going by the names that logs commonly use.
enum class Role : uint8_t {
  kUnknown,
  kObservation,
  kAction,
  kNextObservation,
  kTerminal,
  kTimeout,
  kStart,
  kValid,  // 0 on an episode's last row, in OGBench's compact form.
  kEpisode,
  kReward,
  kSuccess,
  kMask,  // 0 at a terminal.
  kStep,
  kTime,
  kBookkeeping,  // Row numbers, goals and the like.
};

// Ignores case and punctuation: "Episode ID" is "episode_id".
Role RoleOfArray(std::string_view name, Rules rules = Rules::kCurrent);
// Also takes a role's name followed by a suffix: "obs_3", "action[0]", "next_state.x".
Role RoleOfColumn(std::string_view name, Rules rules = Rules::kCurrent);

// Parses a list such as "x,y", "0,1", "2-5" or "vel_*" into indices of `names`, which may be empty
// strings. Names match whatever their case, and come before numbers. A vector's or a record's name
// stands for all of its columns.
absl::StatusOr<std::vector<int64_t>> ParseColumns(std::string_view list,
                                                  const std::vector<std::string>& names);

// Whether a value of this shape is a picture, or as large as one.
bool IsImage(std::span<const int64_t> shape);

// "name[0]", "name[1]" and so on, or just the name for a single cell.
std::vector<std::string> CellNames(const std::string& name, int64_t cells);

// The index in `names` of each of `wanted`, in any case if none is exact. `who` wants them.
absl::StatusOr<std::vector<int64_t>> FindColumns(const std::vector<std::string>& wanted,
                                                 const std::vector<std::string>& names,
                                                 std::string_view who = "the model");

}  // namespace empower
