#include "core/estimator/cells/training_log.h"

#include <ATen/ATen.h>

#include "core/estimator/held_out.h"

namespace empower {

TrainingLog::TrainingLog(const Dataset& data, const ModelInfo& info)
    : observations(View(data.observations)),
      actions(View(data.actions)),
      choices(View(data.Choices()).clone()) {
  const int64_t rows = observations.size(0);
  if (info.settings.shuffle_actions)
    actions = actions.index_select(0, TensorRng(info.seed).Permutation(rows));
  const at::Tensor ends = at::tensor(data.episode_ends);
  const at::Tensor all = at::arange(rows);
  last_rows = ends.index_select(0, at::searchsorted(ends, all + 1)) - 1;
  dead = at::zeros({rows}, at::kBool).index_fill_(0, at::tensor(data.dead_ends), true);
  const std::vector<bool> held_out = HeldOutRows(data);
  held = at::tensor(std::vector<uint8_t>(held_out.begin(), held_out.end())).to(at::kBool);
  const at::Tensor leads_on = all < last_rows;
  if (!(leads_on & ~held).any().item<bool>()) held.fill_(false);
  training_rows = all.masked_select(leads_on & ~held);
  held_rows = all.masked_select(leads_on & held);
}

at::Tensor TrainingLog::Draw(const at::Tensor& rows, int64_t count, TensorRng& rng) {
  return rows.index_select(0, rng.Below(rows.size(0), {count}));
}

}  // namespace empower
