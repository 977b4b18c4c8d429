#include "lib/envs/floor_plan.h"

#include <absl/strings/str_cat.h>

namespace empower {

FloorPlan GridPlan(Box bounds, int rows, int columns) {
  const auto corner = [&](double row, double column) {
    return Point{.x = std::lerp(bounds.low.x, bounds.high.x, column / columns),
                 .y = std::lerp(bounds.low.y, bounds.high.y, row / rows)};
  };
  FloorPlan plan{.bounds = bounds};
  for (int row = 1; row <= rows; ++row) {
    for (int column = 1; column <= columns; ++column) {
      plan.cells.push_back(
          {.name = absl::StrCat("(", row, ",", column, ")"),
           .box = {.low = corner(row - 1, column - 1), .high = corner(row, column)}});
    }
  }
  return plan;
}

}  // namespace empower
