#include "lib/base/names.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "lib/base/status.h"

namespace empower {
namespace {

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

absl::Status UnknownName(std::string_view kind, std::string_view name,
                         const std::vector<std::string>& known) {
  const std::string_view typed = name.substr(0, 100);
  // A name given without its section is near too.
  const auto distance = [&](std::string_view option) {
    return std::min(EditDistance(typed, option),
                    EditDistance(typed, option.substr(option.rfind('.') + 1)));
  };
  return Invalid("unknown ", kind, " '", typed, "'; did you mean '",
                 std::ranges::min(known, {}, distance), "'?");
}

}  // namespace empower
