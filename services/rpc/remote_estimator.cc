#include "services/rpc/remote_estimator.h"

#include <algorithm>
#include <memory>

#include "empower/v1/estimator.grpc.pb.h"
#include "lib/base/digest.h"
#include "services/rpc/client.h"
#include "services/rpc/repeated.h"

namespace empower {
namespace {

constexpr int64_t kQueryStates = 2000;

using Estimator = Peer<v1::EstimatorService>;

absl::StatusOr<v1::GetModelInfoResponse> ModelOf(const Estimator& estimator,
                                                 const std::stop_token& stop) {
  return estimator.Call(&Estimator::Stub::GetModelInfo, v1::GetModelInfoRequest(), stop);
}

template <typename Request>
Request RequestFor(const Matrix& states) {
  Request request;
  request.mutable_packed_states()->set_width(static_cast<int32_t>(states.columns));
  request.mutable_packed_states()->set_values(BytesOf(states.values));
  return request;
}

absl::StatusOr<std::vector<float>> Score(const Estimator& estimator, const std::string& model_id,
                                         const Matrix& states, const std::stop_token& stop) {
  const auto other_model = [&](const std::string& id) {
    return Refused(estimator.name, " now serves model ", id, ", but the targets come from ",
                   model_id);
  };
  std::vector<float> values;
  for (int64_t first = 0; first < states.rows(); first += kQueryStates) {
    const int64_t rows = std::min(kQueryStates, states.rows() - first);
    const absl::StatusOr<v1::QueryResponse> answer = estimator.Call(
        &Estimator::Stub::Query, RequestFor<v1::QueryRequest>(states.Slice(first, rows)), stop);
    if (absl::IsInvalidArgument(answer.status())) {
      // It is the states' fault only if the model is still ours.
      ASSIGN_OR_RETURN(const v1::GetModelInfoResponse model, ModelOf(estimator, stop));
      if (model.model_id() != model_id) return other_model(model.model_id());
    }
    ASSIGN_OR_RETURN(const v1::QueryResponse response, answer);
    if (response.model_id() != model_id || response.empowerment_size() != rows)
      return other_model(response.model_id());
    values.append_range(response.empowerment());
  }
  return values;
}

}  // namespace

absl::StatusOr<ScoringModel> ConnectScorer(const std::string& address,
                                           const Credentials& credentials, const Dataset& dataset,
                                           bool is_new, const std::stop_token& stop) {
  const auto estimator = std::make_shared<Estimator>("the estimator", address, credentials);
  ASSIGN_OR_RETURN(const v1::GetModelInfoResponse model, ModelOf(*estimator, stop));
  if (model.observation_size() != dataset.observations.columns) {
    return Invalid("the dataset's observations have ", dataset.observations.columns,
                   " values, but ", estimator->name, " takes ", model.observation_size());
  }
  if (is_new) {
    const Matrix sample = dataset.observations.Thinned(kSampleRows);
    ASSIGN_OR_RETURN(
        const v1::QueryResponse answer,
        estimator->Call(&Estimator::Stub::Query, RequestFor<v1::QueryRequest>(sample), stop));
    RETURN_IF_ERROR(CheckSomeAreKnown("the model of " + estimator->name,
                                      std::ranges::count(answer.out_of_distribution(), true),
                                      sample.rows()));
  }
  return ScoringModel{.id = model.model_id(),
                      .env = model.env(),
                      .score = [estimator, id = model.model_id(), stop](const Matrix& states) {
                        return Score(*estimator, id, states, stop);
                      }};
}

absl::StatusOr<SkillDetours> ConnectSkills(const ActorSettings& settings,
                                           const std::string& address,
                                           const Credentials& credentials,
                                           const std::stop_token& stop) {
  const auto estimator = std::make_shared<Estimator>("the estimator", address, credentials);
  ASSIGN_OR_RETURN(const v1::GetModelInfoResponse model, ModelOf(*estimator, stop));
  const auto act = [=](const Matrix& states,
                       const std::vector<int64_t>& chosen) -> absl::StatusOr<Matrix> {
    auto request = RequestFor<v1::GetSkillActionsRequest>(states);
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
