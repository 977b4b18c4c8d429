#pragma once

#include <string>

#include "app/estimates/train.h"
#include "app/result.h"
#include "app/runs/run_options.h"
#include "app/settings.h"
#include "lib/logs/log_files.h"
#include "services/rpc/endpoints.h"

namespace empower {

inline constexpr const char* kEstimatorAddress = "127.0.0.1:50051";
inline constexpr const char* kReplayAddress = "127.0.0.1:50052";
inline constexpr const char* kLearnerAddress = "127.0.0.1:50053";

// What the four services share. Once listening, a service prints one line of JSON with its `grpc`
// and `metrics` addresses. Being told to stop is a success unless it is a job.
struct ServeRequest {
  Endpoints endpoints;

  explicit ServeRequest(const char* address) { endpoints.grpc = address; }
  virtual ~ServeRequest() = default;

  absl::StatusOr<Result> Run(const std::stop_token& stop) const;

  // Whether an orchestrator takes its success to mean that its work is done.
  virtual bool is_job() const { return false; }
  virtual absl::Status Serve(const Endpoints& where, const std::stop_token& stop) const = 0;
};

struct ServeEstimatorRequest final : ServeRequest {
  TrainRequest training;  // Its `out` is --model.
  bool no_reload = false;
  bool train_only = false;

  ServeEstimatorRequest() : ServeRequest(kEstimatorAddress) {}
  bool is_job() const override { return train_only; }
  absl::Status Serve(const Endpoints& where, const std::stop_token& stop) const override;
};

struct ServeReplayRequest final : ServeRequest {
  Sources data;
  DataOptions reading;
  std::string store;
  bool no_scores = false;
  std::string estimator = kEstimatorAddress;
  SettingsSource settings;

  ServeReplayRequest() : ServeRequest(kReplayAddress) {}
  absl::Status Serve(const Endpoints& where, const std::stop_token& stop) const override;
};

struct ServeLearnerRequest final : ServeRequest {
  RunOptions run;
  std::string replay = kReplayAddress;

  ServeLearnerRequest() : ServeRequest(kLearnerAddress) {}
  absl::Status Serve(const Endpoints& where, const std::stop_token& stop) const override;
};

struct ServeActorRequest final : ServeRequest {
  std::string replay = kReplayAddress;
  std::string learner = kLearnerAddress;
  std::string estimator = kEstimatorAddress;
  SettingsSource settings;

  ServeActorRequest() : ServeRequest("127.0.0.1:0") {}
  bool is_job() const override { return true; }
  absl::Status Serve(const Endpoints& where, const std::stop_token& stop) const override;
};

}  // namespace empower
