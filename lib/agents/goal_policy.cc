#include "lib/agents/goal_policy.h"

#include <ATen/ops/cat.h>

#include <algorithm>

#include "lib/agents/goal_network.h"
#include "lib/data/dataset.h"
#include "lib/data/metadata.h"
#include "lib/nn/fourier_features.h"
#include "lib/nn/runtime.h"

namespace empower {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(PolicySpec, env, task, observation_size,
                                                action_size, position_columns, goal_columns,
                                                position_octaves, width, depth, skill_size,
                                                skill_steps, skills_from_prior, task_steps)

namespace {

absl::Status Validate(const PolicySpec& spec) {
  RETURN_IF_ERROR(CheckShape(spec.observation_size, spec.action_size, spec.goal_columns));
  RETURN_IF_ERROR(CheckShape(spec.observation_size, spec.action_size, spec.position_columns));
  const auto within = [](int64_t value, int64_t low, int64_t high) {
    return value >= low && value <= high;
  };
  if (spec.goal_columns.empty() || !within(spec.width, 1, 2048) || !within(spec.depth, 1, 8) ||
      !within(spec.position_octaves, 0, 8) || !within(spec.skill_size, 0, 256) ||
      !within(spec.skill_steps, spec.skill_size > 0 ? 1 : 0, 64)) {
    return Invalid("the policy's sizes are out of range");
  }
  return absl::OkStatus();
}

// Gives each row whose skill has run out its `fresh` intent. The others keep theirs.
void RenewIntents(const PolicySpec& spec, const at::Tensor& fresh, PolicyInput& input) {
  const Matrix all{.columns = spec.intent_size(), .values = ToVector(fresh)};
  if (input.intents.values.size() != all.values.size()) input.intents = all;
  for (int64_t row = 0; row < all.rows(); ++row) {
    if (input.steps[row] % spec.skill_steps != 0) continue;
    std::ranges::copy(all.Row(row), input.intents.values.begin() + (row * all.columns));
  }
}

}  // namespace

std::vector<int64_t> PolicySpec::GoalPositions() const {
  std::vector<int64_t> positions;
  for (const int64_t column : position_columns) {
    const auto found = std::ranges::find(goal_columns, column);
    if (found != goal_columns.end()) positions.push_back(found - goal_columns.begin());
  }
  return positions;
}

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
      spec.observation_size + FourierFeatureCount(spec.position_columns, spec.position_octaves);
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

Matrix GoalPolicy::Act(PolicyInput& input, std::optional<uint64_t> seed) const {
  const SerialInference serial;
  const std::optional<SkillModel>& skills = network_->skills;
  const at::Tensor states = network_->StateFeatures(View(input.observations));
  const at::Tensor goals = Columns(View(input.goals), spec().goal_columns);
  const SquashedGaussian policy = skills.has_value() && spec().skills_from_prior
                                      ? SquashedGaussian(skills->prior(states))
                                      : network_->Policy(states, network_->GoalFeatures(goals));
  at::Tensor choices =
      seed.has_value()
          ? policy.Draw(TensorRng(*seed).Normal({states.size(0), network_->choice_size()})).action
          : policy.MeanAction();
  if (skills.has_value()) {
    RenewIntents(spec(), at::cat({goals, choices}, 1), input);
    choices = skills->Actions(states, View(input.intents).slice(1, -spec().skill_size));
  }
  return {.columns = spec().action_size, .values = ToVector(choices)};
}

const PolicySpec& GoalPolicy::spec() const { return network_->spec; }

}  // namespace empower
