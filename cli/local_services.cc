#include "cli/local_services.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include <csignal>

#include "lib/base/json.h"

namespace empower {

LocalServices::~LocalServices() {
  for (const Service& service : services_) service.process->Signal(SIGTERM);
}

absl::StatusOr<std::string> LocalServices::Start(const std::string& name,
                                                 std::vector<std::string> arguments,
                                                 const std::stop_token& stop) {
  RETURN_IF_ERROR(CreateFolder(logs_));
  arguments.insert(arguments.begin(), {program_.string(), "serve"});
  arguments.insert(arguments.end(), {"--listen", "127.0.0.1:0"});
  ASSIGN_OR_RETURN(std::unique_ptr<Process> process, Process::Start(arguments, LogOf(name)));
  const absl::StatusOr<std::string> line = process->ReadLine(stop);
  if (absl::IsOutOfRange(line.status())) {
    return Failure(name, process->Wait(absl::Seconds(10)).value_or(0));
  }
  RETURN_IF_ERROR(line.status());
  ASSIGN_OR_RETURN(const Json bound, ParseJson(*line));
  const Endpoints endpoints{.grpc = bound.at("grpc"), .metrics = bound.at("metrics")};
  services_.push_back({.name = name, .process = std::move(process), .endpoints = endpoints});
  return endpoints.grpc;
}

absl::Status LocalServices::CheckRunning() {
  for (const Service& service : services_) {
    const std::optional<int> exit_status = service.process->Wait(absl::ZeroDuration());
    if (exit_status.has_value()) return Failure(service.name, *exit_status);
  }
  return absl::OkStatus();
}

absl::Status LocalServices::Failure(const std::string& name, int exit_status) const {
  const std::string log = ReadFile(LogOf(name)).value_or("");
  const std::string_view text = absl::StripTrailingAsciiWhitespace(log);
  const std::string_view last_line = text.substr(text.rfind('\n') + 1);
  std::string cause = "it stopped before the run was finished";
  if (exit_status > 128) {
    cause = absl::StrCat("it died of signal ", exit_status - 128);
  } else if (exit_status != 0) {
    cause = absl::StripPrefix(last_line, "error: ");
  }
  return absl::AbortedError(absl::StrCat(name, ": ", cause, " (see ", LogOf(name).string(), ")"));
}

std::string LocalServices::DiscoveryJson() const {
  Json groups = Json::array();
  for (const auto& [name, process, endpoints] : services_) {
    groups.push_back({{"targets", Json::array({endpoints.metrics})},
                      {"labels", {{"service", name}, {"grpc", endpoints.grpc}}}});
  }
  return groups.dump(2) + "\n";
}

}  // namespace empower
