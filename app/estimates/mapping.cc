#include "app/estimates/mapping.h"

#include <algorithm>

#include "lib/base/threads.h"
#include "lib/logs/roles.h"

namespace empower {

absl::StatusOr<Matrix> ReadThinned(const StateStream& stream, const std::stop_token& stop) {
  Matrix kept;
  for (int64_t seen = 0, stride = 1;;) {
    RETURN_IF_ERROR(CheckNotStopped(stop));
    ASSIGN_OR_RETURN(const Matrix block, stream(10'000));
    kept.columns = block.columns;
    if (block.rows() == 0) return kept;
    for (int64_t row = 0; row < block.rows(); ++row) {
      if (seen++ % stride == 0) kept.Append(block.Row(row));
    }
    if (kept.rows() > 2 * kMappedStates) {
      kept = kept.Thinned(kept.rows() / 2);
      stride *= 2;
    }
  }
}

absl::StatusOr<std::vector<int64_t>> AxesOf(const std::string& asked, const PlacedModel& placed) {
  const ModelInfo& info = placed.model.info();
  if (!asked.empty()) {
    ASSIGN_OR_RETURN(std::vector<int64_t> axes,
                     Within("--columns", ParseColumns(asked, info.ColumnNames())));
    if (axes.size() != 2) return Invalid("--columns takes two columns, such as 0,1");
    return axes;
  }
  const std::vector<int64_t>& position =
      placed.world != nullptr ? placed.world->spec().position_columns : info.position_columns;
  std::vector<int64_t> axes = position.empty() ? info.layout.future_columns : position;
  for (const int64_t column : {int64_t{0}, std::min<int64_t>(1, info.observation_size - 1)}) {
    if (!std::ranges::contains(axes, column)) axes.push_back(column);
  }
  axes.resize(2);
  if (position.empty()) std::ranges::sort(axes);
  return axes;
}

EmpowermentMap MapOf(const PlacedModel& placed, const std::vector<int64_t>& axes,
                     const Matrix& states, const std::vector<float>& values) {
  EmpowermentMap map{.values = {values.begin(), values.end()}};
  for (int64_t row = 0; row < states.rows(); ++row) {
    map.positions.push_back({.x = states.Row(row)[axes[0]], .y = states.Row(row)[axes[1]]});
  }
  if (placed.world != nullptr &&
      std::ranges::equal(axes, std::span(placed.world->spec().position_columns).first(2))) {
    map.plan = placed.world->spec().plan;
    return map;
  }
  map.x_label = placed.model.info().Label(axes[0]);
  map.y_label = placed.model.info().Label(axes[1]);
  return map;
}

}  // namespace empower
