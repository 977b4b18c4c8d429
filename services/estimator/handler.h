#pragma once

#include <memory>

#include "empower/v1/estimator.grpc.pb.h"
#include "lib/base/latest.h"
#include "lib/rpc/metrics.h"
#include "services/estimator/model.h"
#include "services/estimator/query_queue.h"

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
  grpc::Status GetModelInfo(grpc::ServerContext* context, const v1::GetModelInfoRequest* request,
                            v1::GetModelInfoResponse* response) override;

 private:
  absl::StatusOr<std::shared_ptr<const Model>> Current() const;
  template <typename Request, typename Response>
  absl::Status Score(const grpc::ServerContext& context, const Request& request,
                     Response& response);

  const Latest<Model>& models_;
  prometheus::Counter& states_;
  prometheus::Counter& outside_;
  prometheus::Counter& passes_;
  prometheus::Counter& merged_;
  QueryQueue queue_;
};

}  // namespace empower
