#pragma once

#include <string>

#include "cli/command.h"
#include "cli/run_flags.h"
#include "cli/settings.h"
#include "cli/train.h"
#include "lib/rpc/endpoints.h"

namespace empower {

inline constexpr const char* kEstimatorAddress = "127.0.0.1:50051";
inline constexpr const char* kReplayAddress = "127.0.0.1:50052";
inline constexpr const char* kLearnerAddress = "127.0.0.1:50053";

// What the four services share. Once listening, a service prints one line of JSON with its `grpc`
// and `metrics` addresses. Being told to stop is a success unless it is a job.
struct ServeCommand : Command {
  Endpoints endpoints;

  explicit ServeCommand(const char* address) { endpoints.grpc = address; }

  void Declare(Flags& flags) final;
  absl::StatusOr<Result> Run(const std::stop_token& stop) const final;
  bool has_json() const final { return false; }

  // Whether an orchestrator takes its success to mean that its work is done.
  virtual bool is_job() const { return false; }
  virtual void DeclareOwn(Flags& flags) = 0;
  virtual absl::Status Serve(const Endpoints& where, const std::stop_token& stop) const = 0;
};

struct ServeEstimatorCommand final : ServeCommand {
  TrainCommand training;  // Its `out` is --model.
  bool no_reload = false;
  bool train_only = false;

  ServeEstimatorCommand() : ServeCommand(kEstimatorAddress) {}
  bool is_job() const override { return train_only; }
  void DeclareOwn(Flags& flags) override;
  absl::Status Serve(const Endpoints& where, const std::stop_token& stop) const override;
};

struct ServeReplayCommand final : ServeCommand {
  std::string data;
  DataOptions reading;
  std::string store;
  std::string estimator = kEstimatorAddress;
  SettingsFlags settings;

  ServeReplayCommand() : ServeCommand(kReplayAddress) {}
  void DeclareOwn(Flags& flags) override;
  absl::Status Serve(const Endpoints& where, const std::stop_token& stop) const override;
};

struct ServeLearnerCommand final : ServeCommand {
  RunFlags run;
  std::string replay = kReplayAddress;

  ServeLearnerCommand() : ServeCommand(kLearnerAddress) {}
  void DeclareOwn(Flags& flags) override;
  absl::Status Serve(const Endpoints& where, const std::stop_token& stop) const override;
};

struct ServeActorCommand final : ServeCommand {
  std::string replay = kReplayAddress;
  std::string learner = kLearnerAddress;
  std::string estimator = kEstimatorAddress;
  SettingsFlags settings;

  ServeActorCommand() : ServeCommand("127.0.0.1:0") {}
  bool is_job() const override { return true; }
  void DeclareOwn(Flags& flags) override;
  absl::Status Serve(const Endpoints& where, const std::stop_token& stop) const override;
};

}  // namespace empower
