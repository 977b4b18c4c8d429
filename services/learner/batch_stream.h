#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "core/run/learner.h"
#include "empower/v1/replay.grpc.pb.h"
#include "services/learner/batch_queue.h"
#include "services/rpc/client.h"
#include "services/rpc/metrics.h"

namespace empower {

// Batches from a replay service, requested a few ahead. It waits out an absent replay until
// stopped. Not thread-safe.
class BatchStream final : public BatchSource {
 public:
  // `job` must outlive the stream.
  BatchStream(const std::string& address, const Credentials& credentials, const RunJob& job,
              Metrics& metrics, const std::stop_token& stop);
  ~BatchStream() override;

  // Asks what replay holds. From then on, a replay that holds something else is an error, and so
  // is one with fewer online steps than a checkpoint or a batch has reported.
  absl::StatusOr<DataInfo> Describe();

  absl::Status Start(const TensorFile& checkpoint, const History& history) override;
  absl::StatusOr<Batch> Next(int64_t update) override;

 private:
  // These run on the queue's thread.
  absl::StatusOr<Batch> Fetch(int64_t update);
  absl::Status Receive(int64_t update, v1::SampleResponse& batch);
  absl::Status Close();

  Peer<v1::ReplayService> replay_;
  const RunJob& job_;
  prometheus::Counter& waited_;
  std::stop_source source_;
  std::stop_token stop_ = source_.get_token();
  std::stop_callback<std::function<void()>> link_;
  std::string contents_;  // The ids of replay's dataset and model.
  int64_t stored_steps_ = 0;
  std::unique_ptr<CallContext> context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::SampleRequest, v1::SampleResponse>> stream_;
  int64_t requested_ = 0;  // The last update asked for on this stream.
  std::unique_ptr<BatchQueue> queue_;
};

}  // namespace empower
