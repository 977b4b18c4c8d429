#include "lib/analysis/reach.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace empower {
namespace {

// From the object to the agent, in metres.
std::array<double, 3> Offset(const Handling& handling, std::span<const float> state) {
  std::array<double, 3> offset{};
  for (size_t i = 0; i < handling.agent_columns.size(); ++i) {
    offset.at(i) = handling.metres_per_unit *
                   (state[handling.agent_columns[i]] - state[handling.object_columns[i]]);
  }
  return offset;
}

}  // namespace

std::vector<Band> MeansByDistance(const Handling& handling, const Matrix& states,
                                  const std::vector<float>& values) {
  std::vector<Band> bands;
  bands.reserve(handling.bands.size() + 1);
  for (double from = 0; const double to : handling.bands) {
    bands.push_back({.name = absl::StrCat(std::exchange(from, to), " to ", to, " m")});
  }
  bands.push_back({.name = absl::StrCat("over ", handling.bands.back(), " m")});
  for (int64_t row = 0; row < states.rows(); ++row) {
    const auto [x, y, z] = Offset(handling, states.Row(row));
    Band& band = bands[std::ranges::upper_bound(handling.bands, std::hypot(x, y, z)) -
                       handling.bands.begin()];
    band.mean += (values[row] - band.mean) / static_cast<double>(++band.states);
  }
  std::erase_if(bands, [](const Band& band) { return band.states == 0; });
  return bands;
}

EmpowermentMap MapAroundObject(const Handling& handling, const Matrix& states,
                               const std::vector<float>& values) {
  const bool from_side = handling.agent_columns.size() == 3;
  const double edge = handling.bands.back();
  const auto label = [&](const char* what) {
    return absl::StrCat(what, " of the ", handling.agent, " from the ", handling.object, " (m)");
  };
  EmpowermentMap map{
      .plan = GridPlan({.low = from_side ? Point{.y = -edge / 10} : Point{.x = -edge, .y = -edge},
                        .high = {.x = edge, .y = edge}},
                       1, 1),
      .values = {values.begin(), values.end()},
      .x_label = label(from_side ? "level distance" : "x"),
      .y_label = from_side ? "height" : "y"};
  for (int64_t row = 0; row < states.rows(); ++row) {
    const auto [x, y, z] = Offset(handling, states.Row(row));
    map.positions.push_back(from_side ? Point{.x = std::hypot(x, y), .y = z}
                                      : Point{.x = x, .y = y});
  }
  return map;
}

}  // namespace empower
