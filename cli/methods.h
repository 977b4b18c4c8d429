#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lib/base/status.h"

namespace empower {

inline constexpr const char* kMethodHelp =
    "crl, rnd or supe; then +empowerment or a control (+origin, +shuffled); then any of +window, "
    "+reward, +annealed, +skills, +offline and +key=value";

// The settings, as key=value, that a name such as "supe+empowerment" stands for. Without a source
// for the bonus there is none.
absl::StatusOr<std::vector<std::string>> MethodAssignments(std::string_view method);

}  // namespace empower
