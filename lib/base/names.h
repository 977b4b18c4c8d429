#pragma once

#include <absl/status/status.h>

#include <string>
#include <string_view>
#include <vector>

namespace empower {

// INVALID_ARGUMENT for a name that is not among `known`, suggesting the nearest one that is.
absl::Status UnknownName(std::string_view kind, std::string_view name,
                         const std::vector<std::string>& known);

}  // namespace empower
