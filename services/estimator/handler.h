#pragma once

#include <memory>

#include "core/estimator/model.h"
#include "empower/v1/estimator.grpc.pb.h"
#include "lib/base/latest.h"
#include "services/estimator/query_queue.h"
#include "services/rpc/calls.h"

namespace empower {

// EstimatorService over whichever model `models` holds when a request arrives.
class EstimatorHandler final : public v1::EstimatorService::Service {
 public:
  // `models` and `metrics` must outlive the handler.
  EstimatorHandler(const Latest<Model>& models, const QueueSettings& queue, Metrics& metrics);

  grpc::Status Query(grpc::ServerContext* context, const v1::QueryRequest* request,
                     v1::QueryResponse* response) override;
  grpc::Status StreamQuery(
      grpc::ServerContext* context,
      grpc::ServerReaderWriter<v1::StreamQueryResponse, v1::StreamQueryRequest>* stream) override;
  grpc::Status GetSkillActions(grpc::ServerContext* context,
                               const v1::GetSkillActionsRequest* request,
                               v1::GetSkillActionsResponse* response) override;
  grpc::Status QueryAfterActions(grpc::ServerContext* context,
                                 const v1::QueryAfterActionsRequest* request,
                                 v1::QueryAfterActionsResponse* response) override;
  grpc::Status GetBestActions(grpc::ServerContext* context,
                              const v1::GetBestActionsRequest* request,
                              v1::GetBestActionsResponse* response) override;
  grpc::Status GetModelInfo(grpc::ServerContext* context, const v1::GetModelInfoRequest* request,
                            v1::GetModelInfoResponse* response) override;

  const Calls& calls() const { return calls_; }

 private:
  // For Query and StreamQuery, whose messages are alike.
  absl::Status Score(const grpc::ServerContext& context, const auto& request, auto& response);
  // For the calls about actions. `answer` takes the model and the states, within the queue's
  // limits.
  grpc::Status WithStates(const std::string& method, const auto& request, auto& response,
                          const auto& answer);
  absl::StatusOr<std::shared_ptr<const Model>> Current() const;

  Calls calls_;
  const Latest<Model>& models_;
  prometheus::Counter& states_;
  prometheus::Counter& outside_;
  prometheus::Counter& passes_;
  prometheus::Counter& merged_;
  prometheus::Histogram& values_;
  QueryQueue queue_;
};

}  // namespace empower
