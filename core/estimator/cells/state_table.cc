#include "core/estimator/cells/state_table.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <ranges>
#include <vector>

namespace empower {

StateTable::StateTable(const ModelInfo& info)
    : cells(info.observation_size, info.layout),
      states(at::zeros({info.layout.states, info.observation_size})),
      values(at::zeros({info.layout.states})),
      choices(at::zeros({info.layout.choices, info.action_size})),
      chosen(at::zeros({info.layout.states, info.settings.skills})) {}

int64_t StateTable::Find(std::span<const float> state) const {
  const auto listed = [&](int64_t i) {
    return std::span(states.const_data_ptr<float>() + (i * state.size()), state.size());
  };
  const int64_t found = *std::ranges::partition_point(
      std::views::iota(int64_t{0}, states.size(0) - 1),
      [&](int64_t i) { return std::ranges::lexicographical_compare(listed(i), state); });
  return std::ranges::equal(listed(found), state) ? found : -1;
}

bool StateTable::Lacks(std::span<const float> state) const { return Find(state) < 0; }

at::Tensor StateTable::Nearest(const at::Tensor& observations) const {
  const Matrix rows{.columns = observations.size(1), .values = ToVector(observations)};
  std::vector<int64_t> numbers(rows.rows());
  at::Tensor scaled;
  for (int64_t row = 0; row < rows.rows(); ++row) {
    numbers[row] = Find(rows.Row(row));
    if (numbers[row] >= 0) continue;
    if (!scaled.defined()) scaled = cells.scaler(states);
    numbers[row] = (scaled - cells.scaler(observations.narrow(0, row, 1)))
                       .square_()
                       .sum(1)
                       .argmin()
                       .item<int64_t>();
  }
  return at::tensor(numbers);
}

at::Tensor StateTable::Empowerment(const at::Tensor& observations) const {
  return values.index_select(0, Nearest(observations)) + NanIfBad(observations).squeeze(1);
}

at::Tensor StateTable::SkillActions(const at::Tensor& observations,
                                    const at::Tensor& skills) const {
  const at::Tensor numbers = chosen.index({Nearest(observations), skills}).to(at::kLong);
  return choices.index_select(0, numbers.clamp(0, choices.size(0) - 1)) + NanIfBad(observations);
}

void StateTable::Name(NamedTensors& tensors) const {
  cells.Name(tensors);
  tensors["table.states"] = states;
  tensors["table.empowerment"] = values;
  tensors["table.chosen"] = chosen;
  tensors["action.choices"] = choices;
}

}  // namespace empower
