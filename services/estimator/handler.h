#pragma once

#include <memory>

#include "core/estimator/model.h"
#include "empower/v1/estimator.pb.h"
#include "lib/base/latest.h"
#include "lib/rpc/service.h"
#include "services/estimator/query_queue.h"

namespace empower {

// EstimatorService over whichever model `models` holds when a request arrives.
class EstimatorHandler final : public Service {
 public:
  // `models` and `metrics` must outlive the handler.
  EstimatorHandler(const Latest<Model>& models, const QueueSettings& queue, Metrics& metrics);

  absl::Status Query(const grpc::ServerContext& context, const v1::QueryRequest& request,
                     v1::QueryResponse& response);
  absl::Status StreamQuery(const grpc::ServerContext& context, const Stream& stream);
  absl::Status GetSkillActions(const grpc::ServerContext& context,
                               const v1::GetSkillActionsRequest& request,
                               v1::GetSkillActionsResponse& response);
  absl::Status GetModelInfo(const grpc::ServerContext& context,
                            const v1::GetModelInfoRequest& request,
                            v1::GetModelInfoResponse& response);

 private:
  absl::StatusOr<std::shared_ptr<const Model>> Current() const;

  const Latest<Model>& models_;
  prometheus::Counter& states_;
  prometheus::Counter& outside_;
  prometheus::Counter& passes_;
  prometheus::Counter& merged_;
  prometheus::Histogram& values_;
  QueryQueue queue_;
};

}  // namespace empower
