#include "services/actor/skill_detours.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "empower/v1/estimator.grpc.pb.h"
#include "lib/base/digest.h"
#include "lib/base/random.h"
#include "lib/rpc/client.h"
#include "lib/rpc/repeated.h"

namespace empower {

absl::StatusOr<SkillDetours> SkillDetours::Connect(const ActorSettings& settings,
                                                   const std::string& address,
                                                   const Credentials& credentials,
                                                   const std::stop_token& stop) {
  using Estimator = Peer<v1::EstimatorService>;
  const auto estimator = std::make_shared<Estimator>("the estimator", address, credentials);
  ASSIGN_OR_RETURN(
      const v1::GetModelInfoResponse model,
      estimator->Call(&Estimator::Stub::GetModelInfo, v1::GetModelInfoRequest(), stop));
  const auto act = [=](const Matrix& states,
                       const std::vector<int32_t>& chosen) -> absl::StatusOr<std::vector<float>> {
    v1::GetSkillActionsRequest request;
    request.mutable_packed_states()->set_width(static_cast<int32_t>(states.columns));
    request.mutable_packed_states()->set_values(BytesOf(states.values));
    AppendTo(request.mutable_skills(), chosen);
    ASSIGN_OR_RETURN(const v1::GetSkillActionsResponse response,
                     estimator->Call(&Estimator::Stub::GetSkillActions, request, stop));
    std::vector<float> actions;
    for (const v1::Action& action : response.actions()) Append(actions, action.values());
    return actions;
  };
  return SkillDetours{.settings = settings, .skills = model.skills(), .act = act};
}

absl::StatusOr<Matrix> SkillDetours::Apply(const Situation& situation, Matrix actions) const {
  std::vector<int64_t> rows;
  std::vector<int32_t> chosen;
  Matrix states{.columns = situation.observations.columns};
  for (int64_t row = 0; row < actions.rows(); ++row) {
    const uint64_t stretch =
        DeriveSeed(situation.seeds[row], situation.steps[row] / settings.skill_steps);
    if (std::ldexp(static_cast<double>(stretch >> 11), -53) >= settings.skill_share) continue;
    rows.push_back(row);
    chosen.push_back(static_cast<int32_t>(DeriveSeed(stretch, 0) % skills));
    states.Append(situation.observations.Row(row));
  }
  if (rows.empty()) return actions;
  ASSIGN_OR_RETURN(const std::vector<float> detours, act(states, chosen));
  if (std::ssize(detours) != std::ssize(rows) * actions.columns) {
    return Refused("the estimator's actions do not have ", actions.columns, " values");
  }
  for (size_t i = 0; i < detours.size(); ++i) {
    actions.values[(rows[i / actions.columns] * actions.columns) + (i % actions.columns)] =
        std::clamp(detours[i], -1.0F, 1.0F);
  }
  return actions;
}

}  // namespace empower
