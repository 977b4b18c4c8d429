#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "empower/v1/replay.grpc.pb.h"
#include "lib/base/status.h"
#include "lib/rpc/client.h"
#include "services/learner/run_job.h"

namespace empower {

// The learner's side of replay: batches in order of update, requested a few ahead. It waits out an
// absent replay until stopped. Not thread-safe.
class BatchStream {
 public:
  // `job` must outlive the stream.
  BatchStream(const std::string& address, const Credentials& credentials, const RunJob& job,
              const std::stop_token& stop);
  ~BatchStream();

  // Asks what replay holds. From then on, a replay that holds something else is an error, and so
  // is one with fewer online steps than `least_steps` or than a batch has reported.
  absl::StatusOr<v1::GetDataInfoResponse> Describe(int64_t least_steps = 0);
  // The batch for an update; after the first call, for the one after the last. Goals come with the
  // critic's discount, then the actor's.
  absl::StatusOr<v1::SampleResponse> Next(int64_t update);
  // Acts as a stop, for good. Thread-safe.
  void Interrupt() { source_.request_stop(); }

 private:
  v1::SampleRequest RequestFor(int64_t update) const;
  absl::Status Receive(int64_t update, v1::SampleResponse& batch);
  absl::Status Close();

  Peer<v1::ReplayService> replay_;
  const RunJob& job_;
  Schedule schedule_;
  std::stop_source source_;
  std::stop_token stop_ = source_.get_token();
  std::stop_callback<std::function<void()>> link_;
  std::string contents_;  // The ids of replay's dataset and model.
  int64_t stored_steps_ = 0;
  std::unique_ptr<CallContext> context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::SampleRequest, v1::SampleResponse>> stream_;
  int64_t requested_ = 0;  // The last update asked for on this stream.
};

}  // namespace empower
