#include "lib/agents/goal_policy.h"

#include <algorithm>

#include "lib/agents/goal_network.h"
#include "lib/data/dataset.h"
#include "lib/data/metadata.h"
#include "lib/nn/runtime.h"
#include "lib/nn/waves.h"

namespace empower {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PolicySpec, env, task, observation_size, action_size,
                                   position_columns, goal_columns, position_octaves, width, depth)

namespace {

absl::Status Validate(const PolicySpec& spec) {
  RETURN_IF_ERROR(CheckShape(spec.observation_size, spec.action_size, spec.goal_columns));
  const bool positions_in_goal = std::ranges::all_of(spec.position_columns, [&](int64_t column) {
    return std::ranges::count(spec.goal_columns, column) > 0;
  });
  if (!positions_in_goal || spec.width < 1 || spec.width > 2048 || spec.depth < 1 ||
      spec.depth > 8 || spec.position_octaves < 0 || spec.position_octaves > 8) {
    return Invalid("the policy's sizes are out of range");
  }
  return absl::OkStatus();
}

}  // namespace

std::string GoalPolicy::Encode(const GoalNetwork& network) {
  TensorFile file{.metadata = {{"spec", Json(network.spec).dump()}}};
  NamedTensors tensors;
  network.Name(tensors);
  SaveTensors(tensors, file);
  return file.Encode(kPolicyFormat);
}

absl::StatusOr<GoalPolicy> GoalPolicy::Decode(std::string_view bytes) {
  ASSIGN_OR_RETURN(const TensorFile file, TensorFile::Decode(bytes, kPolicyFormat));
  ASSIGN_OR_RETURN(const PolicySpec spec, MetadataAs<PolicySpec>(file, "spec"));
  RETURN_IF_ERROR(Validate(spec));
  const int64_t inputs =
      spec.observation_size + WaveCount(spec.position_columns, spec.position_octaves);
  if ((inputs + ((spec.depth - 1) * spec.width) + spec.action_size) * spec.width >
      file.ValueCount()) {
    return Invalid("the arrays are smaller than the spec says");
  }
  TensorRng rng(0);
  GoalPolicy policy;
  policy.network_ = std::make_shared<GoalNetwork>(spec, rng);
  NamedTensors tensors;
  policy.network_->Name(tensors);
  RETURN_IF_ERROR(RestoreTensors(file, tensors));
  return policy;
}

Matrix GoalPolicy::Act(const Matrix& observations, const Matrix& goals,
                       std::optional<uint64_t> seed) const {
  const SerialInference serial;
  const SquashedGaussian policy =
      network_->Policy(network_->StateFeatures(View(observations)),
                       network_->GoalFeatures(Columns(View(goals), spec().goal_columns)));
  const at::Tensor actions =
      seed.has_value()
          ? policy.Draw(TensorRng(*seed).Normal({observations.rows(), spec().action_size})).action
          : policy.MeanAction();
  return {.columns = spec().action_size, .values = ToVector(actions)};
}

const PolicySpec& GoalPolicy::spec() const { return network_->spec; }

}  // namespace empower
