#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lib/logs/array_parts.h"
#include "lib/logs/log.h"
#include "lib/logs/roles.h"
#include "lib/logs/sequences.h"

namespace empower {

// Which of a file's arrays play which part, by the user's flags and else by their names.
class ArrayCast {
 public:
  ArrayCast(const ArrayFile& file, std::string path, const DataOptions& options);
  const std::vector<std::string>& Keys(Role role) { return keys_by_role_[role]; }
  bool IsInParts(Role role) const { return in_parts_.contains(role); }
  // The first two axes of the observations and of the actions, if the second is one of environments
  // or of time. It is if an observation has a third, or a flag a second.
  std::optional<std::array<Stack, 2>> Stacks();
  // Opens the array or the parts of a role, and notes what they were taken for. All else must have
  // as many rows as the actions.
  absl::StatusOr<ArrayParts> OpenParts(Role role, const std::string& what);
  absl::StatusOr<ArrayReader> Open(const std::string& key, const std::string& what);
  // The array that the user named, or else the first step number or time that has a value a row.
  absl::StatusOr<Clock> ReadClock(const std::string& chosen);
  // The values of a role that is only evidence, or none unless it has one number for each row.
  std::vector<float> Evidence(Role role);
  std::vector<std::string> Notes() const;

 private:
  // Empty if the array cannot be opened.
  std::vector<int64_t> ShapeOf(const std::string& key) const;
  bool IsOneValue(const std::string& key) const;
  absl::Status CheckHas(const std::string& key) const;
  absl::Status CheckRows(const ArrayReader& array) const;

  const ArrayFile& file_;
  std::string path_;
  std::vector<std::string> keys_;
  std::map<Role, std::vector<std::string>> keys_by_role_;
  std::set<Role> in_parts_;  // Those whose arrays lie side by side, and are no alternatives.
  int64_t rows_ = 0;
  std::vector<std::string> used_;
  std::vector<std::string> notes_;
};

}  // namespace empower
