#include "services/estimator/handler.h"

#include "lib/base/digest.h"
#include "lib/base/threads.h"
#include "services/rpc/repeated.h"

namespace empower {
namespace {

constexpr int64_t kMaxQueryStates = 65'536;

absl::Status CheckCount(int64_t states) {
  if (states <= kMaxQueryStates) return absl::OkStatus();
  return Invalid("a request takes at most ", kMaxQueryStates, " states, not ", states);
}

absl::Status CheckWidth(int64_t row, int64_t values, int64_t width) {
  if (values == width) return absl::OkStatus();
  return Invalid("states[", row, "] has ", values, " values; this model takes ", width);
}

absl::StatusOr<Matrix> Unpack(const v1::PackedStates& packed, int64_t width) {
  RETURN_IF_ERROR(CheckWidth(0, packed.width(), width));
  const size_t row_bytes = width * sizeof(float);
  const std::string& bytes = packed.values();
  if (bytes.size() % row_bytes != 0) {
    return Invalid("packed_states has ", bytes.size(), " bytes, not a multiple of ", row_bytes);
  }
  RETURN_IF_ERROR(CheckCount(static_cast<int64_t>(bytes.size() / row_bytes)));
  return Matrix{.columns = width, .values = FloatsOf(bytes)};
}

template <typename Request>
absl::StatusOr<Matrix> StatesOf(const Request& request, const Model& model) {
  const int64_t width = model.info().observation_size;
  if (request.has_packed_states()) {
    if (request.states_size() > 0) return Invalid("give states or packed_states, not both");
    return Unpack(request.packed_states(), width);
  }
  RETURN_IF_ERROR(CheckCount(request.states_size()));
  Matrix states{.columns = width};
  for (const v1::State& state : request.states()) {
    RETURN_IF_ERROR(CheckWidth(states.rows(), state.values_size(), width));
    states.Append(state.values());
  }
  return states;
}

absl::Status AddActions(const absl::StatusOr<Matrix>& actions, const Model& model, auto& response) {
  RETURN_IF_ERROR(actions.status());
  const std::vector<std::string>& names = model.info().action_names;
  for (int64_t row = 0; row < actions->rows(); ++row) {
    v1::Action& action = *response.add_actions();
    AppendTo(action.mutable_values(), actions->Row(row));
    if (const float number = actions->Row(row)[0];
        number >= 0 && number < static_cast<float>(names.size()))
      action.set_name(names[static_cast<size_t>(number)]);
  }
  return absl::OkStatus();
}

}  // namespace

EstimatorHandler::EstimatorHandler(const Latest<Model>& models, const QueueSettings& queue,
                                   Metrics& metrics)
    : calls_(v1::EstimatorService::service_full_name(), metrics),
      models_(models),
      states_(metrics.Counter("estimator_states_total", "States whose Ê was served.")),
      outside_(metrics.Counter("estimator_out_of_distribution_states_total",
                               "Those that were far outside the training data.")),
      passes_(metrics.Counter("estimator_passes_total", "Passes through the networks.")),
      merged_(
          metrics.Counter("estimator_merged_queries_total", "Queries that joined another's pass.")),
      values_(metrics.Histogram("estimator_empowerment_nats", "Ê of the states served.",
                                {0.05, 0.2, 0.4, 0.6, 0.8, 1, 1.2, 1.4, 1.7, 2, 3, 4})),
      queue_(queue, AvailableCores(), [this](int64_t queries) {
        passes_.Increment();
        merged_.Increment(static_cast<double>(queries - 1));
      }) {}

absl::StatusOr<std::shared_ptr<const Model>> EstimatorHandler::Current() const {
  std::shared_ptr<const Model> model = models_.Get();
  if (model == nullptr) return absl::UnavailableError("the model is still loading or training");
  return model;
}

absl::Status EstimatorHandler::Score(const grpc::ServerContext& context, const auto& request,
                                     auto& response) {
  ASSIGN_OR_RETURN(const std::shared_ptr<const Model> model, Current());
  ASSIGN_OR_RETURN(const Matrix states, StatesOf(request, *model));
  ASSIGN_OR_RETURN(const std::vector<float> values,
                   queue_.Score(*model, states, [&] { return context.IsCancelled(); }));
  AppendTo(response.mutable_empowerment(), values);
  response.set_model_id(model->id());
  for (int64_t row = 0; row < states.rows(); ++row) {
    const bool outside = model->IsOutOfDistribution(states.Row(row));
    response.add_out_of_distribution(outside);
    if (outside) outside_.Increment();
    values_.Observe(values[row]);
  }
  states_.Increment(static_cast<double>(values.size()));
  return absl::OkStatus();
}

grpc::Status EstimatorHandler::Query(grpc::ServerContext* context, const v1::QueryRequest* request,
                                     v1::QueryResponse* response) {
  return calls_.Unary("Query", [&] { return Score(*context, *request, *response); });
}

grpc::Status EstimatorHandler::StreamQuery(
    grpc::ServerContext* context,
    grpc::ServerReaderWriter<v1::StreamQueryResponse, v1::StreamQueryRequest>* stream) {
  return calls_.AnswerEach(
      "StreamQuery", *context, *stream,
      [&](const auto& request, auto& response) { return Score(*context, request, response); });
}

grpc::Status EstimatorHandler::WithStates(const std::string& method, const auto& request,
                                          auto& response, const auto& answer) {
  return calls_.Unary(method, [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const std::shared_ptr<const Model> model, Current());
    ASSIGN_OR_RETURN(const Matrix states, StatesOf(request, *model));
    ASSIGN_OR_RETURN(const QueryQueue::Place place, queue_.Admit(states.rows()));
    response.set_model_id(model->id());
    return answer(*model, states);
  });
}

grpc::Status EstimatorHandler::GetSkillActions(grpc::ServerContext* /*context*/,
                                               const v1::GetSkillActionsRequest* request,
                                               v1::GetSkillActionsResponse* response) {
  return WithStates(
      "GetSkillActions", *request, *response, [&](const Model& model, const Matrix& states) {
        std::vector<int64_t> skills(request->skills().begin(), request->skills().end());
        if (skills.size() == 1) skills.assign(states.rows(), request->skills(0));
        return AddActions(model.SkillActions(states, skills), model, *response);
      });
}

grpc::Status EstimatorHandler::QueryAfterActions(grpc::ServerContext* /*context*/,
                                                 const v1::QueryAfterActionsRequest* request,
                                                 v1::QueryAfterActionsResponse* response) {
  return WithStates("QueryAfterActions", *request, *response,
                    [&](const Model& model, const Matrix& states) -> absl::Status {
                      Matrix actions{.columns = model.info().action_size};
                      for (const v1::Action& action : request->actions()) {
                        if (action.values_size() != actions.columns)
                          return Invalid("actions[", actions.rows(), "] has ", action.values_size(),
                                         " values; this model takes ", actions.columns);
                        actions.Append(action.values());
                      }
                      ASSIGN_OR_RETURN(const std::vector<float> values,
                                       model.EmpowermentAfter(states, actions, request->steps()));
                      AppendTo(response->mutable_empowerment(), values);
                      return absl::OkStatus();
                    });
}

grpc::Status EstimatorHandler::GetBestActions(grpc::ServerContext* context,
                                              const v1::GetBestActionsRequest* request,
                                              v1::GetBestActionsResponse* response) {
  return WithStates(
      "GetBestActions", *request, *response, [&](const Model& model, const Matrix& states) {
        return AddActions(
            model.BestActions(states, request->steps(), [&] { return context->IsCancelled(); }),
            model, *response);
      });
}

grpc::Status EstimatorHandler::GetModelInfo(grpc::ServerContext* /*context*/,
                                            const v1::GetModelInfoRequest* /*request*/,
                                            v1::GetModelInfoResponse* response) {
  return calls_.Unary("GetModelInfo", [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const std::shared_ptr<const Model> model, Current());
    const ModelInfo& info = model->info();
    response->set_model_id(model->id());
    response->set_observation_size(static_cast<int32_t>(info.observation_size));
    response->set_action_size(static_cast<int32_t>(info.action_size));
    response->set_skills(static_cast<int32_t>(info.settings.skills));
    response->set_mean_empowerment(static_cast<float>(info.mean_empowerment));
    AppendTo(response->mutable_observation_low(), info.support.low);
    AppendTo(response->mutable_observation_high(), info.support.high);
    for (const std::string& name : info.observation_names) response->add_observation_names(name);
    for (const std::string& name : info.action_names) response->add_action_names(name);
    response->set_discrete_actions(info.layout.choices > 0);
    response->set_env(info.env);
    response->set_warning(info.verdict.Problems());
    return absl::OkStatus();
  });
}

}  // namespace empower
