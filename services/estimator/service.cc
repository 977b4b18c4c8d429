#include "services/estimator/service.h"

#include <absl/log/absl_log.h>

#include "empower/v1/estimator.grpc.pb.h"
#include "lib/base/latest.h"
#include "lib/base/threads.h"
#include "lib/rpc/host.h"
#include "lib/rpc/repeated.h"
#include "lib/rpc/status.h"

namespace empower {
namespace {

constexpr int kMaxQueryStates = 65'536;

absl::StatusOr<Matrix> StatesOf(const v1::QueryRequest& request, int64_t width) {
  if (request.states_size() > kMaxQueryStates) {
    return Invalid("a query takes at most ", kMaxQueryStates, " states, not ",
                   request.states_size());
  }
  Matrix states{.columns = width};
  for (const v1::State& state : request.states()) {
    if (state.values_size() != width) {
      return Invalid("states[", states.rows(), "] has ", state.values_size(),
                     " values; this model takes ", width);
    }
    states.Append(state.values());
  }
  return states;
}

class EstimatorHandler final : public v1::EstimatorService::Service {
 public:
  explicit EstimatorHandler(Metrics& metrics)
      : scored_(metrics.Counter("estimator_states_total", "States whose Ê was served.")) {}

  void SetModel(Model model) { model_.Set(std::move(model)); }

  grpc::Status Query(grpc::ServerContext* /*context*/, const v1::QueryRequest* request,
                     v1::QueryResponse* response) override {
    return Answer([&]() -> absl::Status {
      ASSIGN_OR_RETURN(const std::shared_ptr<const Model> model, Current());
      ASSIGN_OR_RETURN(const Matrix states, StatesOf(*request, model->info().observation_size));
      ASSIGN_OR_RETURN(const std::vector<float> values, model->Empowerment(states));
      AppendTo(response->mutable_empowerment(), values);
      response->set_model_id(model->id());
      scored_.Increment(static_cast<double>(values.size()));
      return absl::OkStatus();
    });
  }

  grpc::Status GetModelInfo(grpc::ServerContext* /*context*/,
                            const v1::GetModelInfoRequest* /*request*/,
                            v1::GetModelInfoResponse* response) override {
    return Answer([&]() -> absl::Status {
      ASSIGN_OR_RETURN(const std::shared_ptr<const Model> model, Current());
      const ModelInfo& info = model->info();
      response->set_model_id(model->id());
      response->set_observation_size(static_cast<int32_t>(info.observation_size));
      response->set_action_size(static_cast<int32_t>(info.action_size));
      response->set_skills(static_cast<int32_t>(info.settings.skills));
      response->set_mean_empowerment(static_cast<float>(info.mean_empowerment));
      return absl::OkStatus();
    });
  }

 private:
  absl::StatusOr<std::shared_ptr<const Model>> Current() const {
    std::shared_ptr<const Model> model = model_.Get();
    if (model == nullptr) return absl::UnavailableError("the model is still loading or training");
    return model;
  }

  prometheus::Counter& scored_;
  Latest<Model> model_;
};

}  // namespace

absl::Status ServeEstimator(const Endpoints& endpoints, const ModelSource& source,
                            const std::stop_token& stop) {
  Metrics metrics;
  auto& updates = metrics.Gauge("estimator_updates", "Updates that the model has had.");
  auto& value_loss = metrics.Gauge("estimator_value_loss", "L_Q + L_V of a recent update.");
  auto& policy_loss = metrics.Gauge("estimator_policy_loss", "L_π of a recent update.");
  auto& mean = metrics.Gauge("estimator_mean_empowerment_nats", "Mean Ê over the training data.");
  EstimatorHandler handler(metrics);
  ASSIGN_OR_RETURN(Host host, Host::Start(endpoints, handler,
                                          v1::EstimatorService::service_full_name(), metrics));

  ASSIGN_OR_RETURN(const Model model, source([&](const TrainingReport& report) {
                     updates.Set(static_cast<double>(report.updates));
                     value_loss.Set(report.value_loss);
                     policy_loss.Set(report.policy_loss);
                     mean.Set(report.mean_empowerment);
                   }));
  updates.Set(static_cast<double>(model.info().updates_done));
  mean.Set(model.info().mean_empowerment);
  handler.SetModel(model);
  host.SetReady();
  ABSL_LOG(INFO) << "serving model " << model.id();
  while (SleepUnlessStopped(absl::Hours(1), stop)) {
  }
  return absl::OkStatus();
}

}  // namespace empower
