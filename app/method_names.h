#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lib/base/status.h"

namespace empower {

inline constexpr std::string_view kNoBonus = "learner.bonus_weight=0";

// The settings, as key=value, that a name such as "supe+empowerment" stands for. Without a source
// for the bonus there is none.
absl::StatusOr<std::vector<std::string>> MethodAssignments(std::string_view method);

}  // namespace empower
