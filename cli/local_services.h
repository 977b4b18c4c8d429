#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "cli/process.h"
#include "lib/base/files.h"
#include "lib/base/status.h"
#include "lib/rpc/endpoints.h"

namespace empower {

// `empower serve` processes on free loopback ports, which end when this object does.
class LocalServices {
 public:
  explicit LocalServices(fs::path logs) : logs_(std::move(logs)) {}
  LocalServices(const LocalServices&) = delete;
  ~LocalServices();

  // Returns the service's gRPC address once it listens. Its log is "<name>.log".
  absl::StatusOr<std::string> Start(const std::string& name, std::vector<std::string> arguments,
                                    const std::stop_token& stop);

  bool AnyEnded();
  // Starts those that have died again, on their old ports. `progress` is any count that grows while
  // the run gets on. It gives up, with the cause, on a service that reports an error or that dies
  // five times in a row, each soon after its start or with no progress since the last.
  absl::Status Revive(int64_t progress, const std::stop_token& stop);

  // The services in the form of Prometheus's file-based discovery.
  std::string DiscoveryJson() const;

 private:
  struct Service {
    std::string name;
    std::vector<std::string> command;
    std::unique_ptr<Process> process;
    Endpoints endpoints;
    absl::Time started_at;
    int deaths = 0;  // In a row.
    int64_t progress_at_death = 0;
  };

  fs::path LogOf(const std::string& name) const { return logs_ / (name + ".log"); }
  // Returns once it listens.
  absl::Status Launch(Service& service, const std::stop_token& stop);
  // Counts a death, and says so. An error if it is one too many.
  absl::Status CountDeath(Service& service, int exit_status);
  absl::Status Failure(const Service& service, int exit_status) const;
  std::string Cause(const Service& service, int exit_status) const;

  fs::path logs_;
  std::vector<Service> services_;
};

}  // namespace empower
