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
  ASSIGN_OR_RETURN(model.info_, ModelInfo::Load(file));
  ASSIGN_OR_RETURN(const at::Device chosen, ChooseDevice(device));
  TensorRng rng(0, chosen);
  model.networks_ = std::make_shared<SkillNetworks>(model.info_, rng);
  NamedTensors tensors;
  model.networks_->Name(tensors);
  RETURN_IF_ERROR(RestoreTensors(file, tensors));
  TensorFile used;
  SaveTensors(tensors, used);
  model.id_ = used.Id();
  return model;
}

int64_t Model::slice_states() const { return networks_->slice_states(); }

absl::Status Model::CheckWidth(const Matrix& states) const {
  if (states.columns == info_.observation_size) return absl::OkStatus();
  return Invalid("states have ", states.columns, " values each; this model takes ",
                 info_.observation_size);
}

std::vector<float> Model::Score(std::span<const float> states) const {
  const SerialInference serial;
  return ToVector(networks_->Empowerment(View(states, info_.observation_size)));
}

absl::StatusOr<std::vector<float>> Model::Empowerment(const Matrix& states,
                                                      int64_t first_row) const {
  RETURN_IF_ERROR(CheckWidth(states));
  std::vector<float> values(states.rows());
  const int64_t size = slice_states();
  const int64_t slices = (states.rows() + size - 1) / size;
  RETURN_IF_ERROR(ParallelFor(slices, AvailableCores(), [&](int64_t slice) {
    const int64_t first = slice * size;
    std::ranges::copy(Score(states.Rows(first, std::min(size, states.rows() - first))),
                      values.begin() + first);
    return absl::OkStatus();
  }));
  RETURN_IF_ERROR(CheckResults(values, 1, first_row));
  return values;
}

absl::StatusOr<Matrix> Model::SkillActions(const Matrix& states,
                                           const std::vector<int64_t>& skills) const {
  RETURN_IF_ERROR(CheckWidth(states));
  if (std::ssize(skills) != states.rows()) {
    return Invalid("there are ", skills.size(), " skills for ", states.rows(), " states");
  }
  for (size_t i = 0; i < skills.size(); ++i) {
    if (skills[i] < 0 || skills[i] >= info_.settings.skills) {
      return Invalid("skills[", i, "] is ", skills[i], "; this model's go from 0 to ",
                     info_.settings.skills - 1);
    }
  }
  const SerialInference serial;
  const at::Tensor scaled = networks_->Features(View(states));
  const at::Tensor inputs = networks_->WithSkills(scaled, at::tensor(skills).to(scaled.device()));
  // Adding 0 × the inputs turns an infinity, which the clip would hide, into NaN.
  const at::Tensor actions =
      networks_->action_scaler.Unscale(networks_->policy(inputs).clamp(-1, 1)) +
      (0 * scaled).sum(1, true);
  Matrix result{.columns = info_.action_size, .values = ToVector(actions)};
  RETURN_IF_ERROR(CheckResults(result.values, result.columns));
  return result;
}

bool Model::IsOutOfDistribution(std::span<const float> state) const {
  for (size_t column = 0; column < state.size(); ++column) {
    const float low = info_.observation_low[column];
    const float high = info_.observation_high[column];
    // A constant column is allowed its rounding.
    const float margin =
        (0.1F * (high - low)) + (1e-6F * (std::abs(high) + (high == low ? 1.0F : 0.0F)));
    if (state[column] < low - margin || state[column] > high + margin) return true;
  }
  return false;
}

absl::Status CheckResults(std::span<const float> results, int64_t width, int64_t first_row) {
  const auto bad = std::ranges::find_if(results, [](float value) { return std::isnan(value); });
  if (bad == results.end()) return absl::OkStatus();
  return Invalid("states[", first_row + ((bad - results.begin()) / width),
                 "] has a value that is not finite or far too large for this model");
}

}  // namespace empower
