#include "app/runs/supervisor.h"

#include <absl/time/clock.h>

#include <algorithm>
#include <csignal>
#include <iostream>

#include "lib/base/json.h"
#include "lib/base/threads.h"

namespace empower {

namespace {

constexpr int kMaxDeaths = 5;
constexpr absl::Duration kShortLife = absl::Seconds(2);
// Probes are counted rather than timed, so that a suspended machine counts as one.
constexpr absl::Duration kProbeInterval = absl::Seconds(3);
constexpr int kMaxFailedProbes = 10;

}  // namespace

Supervisor::~Supervisor() {
  for (const Service& service : services_) service.process->Stop();
  services_.clear();
  std::error_code ignored;
  fs::remove_all(secrets_, ignored);
}

absl::StatusOr<Credentials> Supervisor::Secure() {
  fs::remove_all(secrets_);  // A killed run leaves them.
  RETURN_IF_ERROR(CreateSecrets(secrets_, /*hosts=*/{}, /*overwrite=*/false));
  fs::remove(secrets_ / kMetricsToken);  // Prometheus finds a run by services.json alone.
  ASSIGN_OR_RETURN(credentials_, Credentials::Load(secrets_, kRunToken));
  return credentials_;
}

absl::StatusOr<std::string> Supervisor::Start(const std::string& name,
                                              std::vector<std::string> arguments,
                                              const std::stop_token& stop) {
  RETURN_IF_ERROR(CreateFolder(logs_));
  arguments.insert(arguments.begin(), {OwnProgram(), "serve"});
  Service service{.name = name, .command = std::move(arguments)};
  RETURN_IF_ERROR(Launch(service, stop));
  return services_.emplace_back(std::move(service)).endpoints.grpc;
}

absl::Status Supervisor::Launch(Service& service, const std::stop_token& stop) {
  const bool first = service.process == nullptr;
  std::vector<std::string> command = service.command;
  command.insert(command.end(), {"--listen", service.endpoints.grpc, "--metrics",
                                 service.endpoints.metrics, "--secrets", secrets_});
  service.failed_probes = 0;
  do {
    service.started_at = absl::Now();
    ASSIGN_OR_RETURN(service.process, Process::Start(command, LogOf(service.name)));
    const absl::StatusOr<std::string> line = service.process->ReadLine(stop);
    if (!absl::IsOutOfRange(line.status())) {
      RETURN_IF_ERROR(line.status());
      ASSIGN_OR_RETURN(const Json bound, ParseJson(*line));
      service.endpoints = {.grpc = bound.at("grpc"), .metrics = bound.at("metrics")};
      return absl::OkStatus();
    }
    // On a restart, an error may only mean that a passing connection has borrowed the port.
    const int exit_status = service.process->Wait(absl::Seconds(10)).value_or(0);
    if (first && IsError(exit_status)) return Failure(service, exit_status);
    RETURN_IF_ERROR(CountDeath(service, exit_status));
  } while (SleepUnlessStopped(absl::Milliseconds(200) * service.deaths, stop));
  return CheckNotStopped(stop);
}

void Supervisor::KillFrozen() {
  if (absl::Now() - probed_at_ < kProbeInterval) return;
  probed_at_ = absl::Now();
  for (Service& service : services_) {
    const bool answered =
        service.probe == nullptr || service.probe->GetState(false) == GRPC_CHANNEL_READY;
    service.failed_probes = answered ? 0 : service.failed_probes + 1;
    if (service.failed_probes == kMaxFailedProbes) service.process->Signal(SIGKILL);
    service.probe = Connect(service.endpoints.grpc, credentials_);
    service.probe->GetState(/*try_to_connect=*/true);
  }
}

bool Supervisor::AnyEnded() {
  return std::ranges::any_of(services_, [](const Service& service) {
    return service.process->Wait(absl::ZeroDuration()).has_value();
  });
}

absl::Status Supervisor::Revive(int64_t progress, const std::stop_token& stop) {
  for (Service& service : services_) {
    const std::optional<int> exit_status = service.process->Wait(absl::ZeroDuration());
    if (!exit_status.has_value()) continue;
    if (IsError(*exit_status)) return Failure(service, *exit_status);
    const bool progressed = progress > std::exchange(service.progress_at_death, progress);
    if (progressed && absl::Now() - service.started_at > kShortLife) service.deaths = 0;
    RETURN_IF_ERROR(CountDeath(service, *exit_status));
    RETURN_IF_ERROR(Launch(service, stop));
  }
  return absl::OkStatus();
}

absl::Status Supervisor::CountDeath(Service& service, int exit_status) {
  if (++service.deaths >= kMaxDeaths) {
    return Within(absl::StrCat("giving up after ", kMaxDeaths, " deaths in a row"),
                  Failure(service, exit_status));
  }
  std::cerr << service.name << ": " << Cause(service, exit_status) << "; starting it again\n";
  return absl::OkStatus();
}

absl::Status Supervisor::Failure(const Service& service, int exit_status) const {
  return absl::AbortedError(absl::StrCat(service.name, ": ", Cause(service, exit_status), " (see ",
                                         LogOf(service.name).string(), ")"));
}

std::string Supervisor::Cause(const Service& service, int exit_status) const {
  if (service.failed_probes >= kMaxFailedProbes)
    return absl::StrCat("it was frozen for ",
                        absl::FormatDuration(kMaxFailedProbes * kProbeInterval));
  if (exit_status == 0 || exit_status == 130) return "it stopped before the run was finished";
  return CauseOfDeath(exit_status, LogOf(service.name));
}

std::string Supervisor::DiscoveryJson() const {
  Json groups = Json::array();
  for (const Service& service : services_) {
    groups.push_back({{"targets", Json::array({service.endpoints.metrics})},
                      {"labels",
                       {{"service", service.name},
                        {"job", service.command[2]},
                        {"grpc", service.endpoints.grpc}}}});
  }
  return groups.dump(2) + "\n";
}

}  // namespace empower
