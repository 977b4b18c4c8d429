#include "services/estimator/model.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>

#include "lib/base/threads.h"
#include "lib/nn/runtime.h"
#include "services/estimator/networks.h"

namespace empower {

absl::StatusOr<Model> Model::Load(const fs::path& path, std::string_view device) {
  RETURN_IF_ERROR(ChooseDevice(device).status());
  ASSIGN_OR_RETURN(const TensorFile file, TensorFile::Load(path, kModelFormat));
  return Within(path.string(), FromFile(file, device));
}

absl::StatusOr<Model> Model::FromFile(const TensorFile& file, std::string_view device) {
  Model model;
  model.id_ = file.Id();
  ASSIGN_OR_RETURN(model.info_, ModelInfo::Load(file));
  ASSIGN_OR_RETURN(const at::Device chosen, ChooseDevice(device));
  TensorRng rng(0, chosen);
  model.networks_ = std::make_shared<SkillNetworks>(model.info_, rng);
  NamedTensors tensors;
  model.networks_->Name(tensors);
  RETURN_IF_ERROR(RestoreTensors(file, tensors));
  return model;
}

absl::StatusOr<std::vector<float>> Model::Empowerment(const Matrix& states,
                                                      int64_t first_row) const {
  if (states.columns != info_.observation_size) {
    return Invalid("states have ", states.columns, " values each; this model takes ",
                   info_.observation_size);
  }
  constexpr int64_t kTaskRows = 100;
  std::vector<float> values(states.rows());
  const auto score = [&](int64_t task) {
    const c10::InferenceMode no_autograd;
    const int64_t first = task * kTaskRows;
    const auto rows = states.Rows(first, std::min(kTaskRows, states.rows() - first));
    std::ranges::copy(ToVector(networks_->Empowerment(View(rows, states.columns))),
                      values.begin() + first);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(
      ParallelFor((states.rows() + kTaskRows - 1) / kTaskRows, AvailableCores(), score));

  const auto bad = std::ranges::find_if(values, [](float value) { return std::isnan(value); });
  if (bad != values.end()) {
    return Invalid("states[", first_row + (bad - values.begin()),
                   "] has a value that is not finite or far too large for this model");
  }
  return values;
}

Matrix Model::SkillActions(const Matrix& states, const std::vector<int64_t>& skills) const {
  const at::Tensor scaled = networks_->scaler(View(states));
  const at::Tensor inputs = networks_->WithSkills(scaled, at::tensor(skills).to(scaled.device()));
  return {.columns = info_.action_size,
          .values = ToVector(
              networks_->action_scaler.Unscale(networks_->policy.Frozen()(inputs).clamp(-1, 1)))};
}

}  // namespace empower
