#include "services/actor/remote_skills.h"

#include <memory>

#include "empower/v1/estimator.grpc.pb.h"
#include "lib/base/digest.h"
#include "services/rpc/client.h"
#include "services/rpc/repeated.h"

namespace empower {

absl::StatusOr<SkillDetours> ConnectSkills(const ActorSettings& settings,
                                           const std::string& address,
                                           const Credentials& credentials,
                                           const std::stop_token& stop) {
  using Estimator = Peer<v1::EstimatorService>;
  const auto estimator = std::make_shared<Estimator>("the estimator", address, credentials);
  ASSIGN_OR_RETURN(
      const v1::GetModelInfoResponse model,
      estimator->Call(&Estimator::Stub::GetModelInfo, v1::GetModelInfoRequest(), stop));
  const auto act = [=](const Matrix& states,
                       const std::vector<int64_t>& chosen) -> absl::StatusOr<Matrix> {
    v1::GetSkillActionsRequest request;
    request.mutable_packed_states()->set_width(static_cast<int32_t>(states.columns));
    request.mutable_packed_states()->set_values(BytesOf(states.values));
    AppendTo(request.mutable_skills(), chosen);
    ASSIGN_OR_RETURN(const v1::GetSkillActionsResponse response,
                     estimator->Call(&Estimator::Stub::GetSkillActions, request, stop));
    Matrix actions{.columns = model.action_size()};
    for (const v1::Action& action : response.actions()) actions.Append(action.values());
    return actions;
  };
  return SkillDetours{.settings = settings, .skills = model.skills(), .act = act};
}

}  // namespace empower
