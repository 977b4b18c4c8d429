#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "app/runs/process.h"
#include "lib/base/files.h"
#include "lib/base/status.h"
#include "services/rpc/client.h"
#include "services/rpc/endpoints.h"

namespace empower {

// `empower serve` processes on free loopback ports, which end when this object does. They answer
// only callers with the tokens in a secrets folder, which lasts as long.
class Supervisor {
 public:
  Supervisor(fs::path logs, fs::path secrets)
      : logs_(std::move(logs)), secrets_(std::move(secrets)) {}
  Supervisor(const Supervisor&) = delete;
  ~Supervisor();

  // Makes new secrets, and returns what a caller needs. Call it first.
  absl::StatusOr<Credentials> Secure();
  // Returns the service's gRPC address once it listens. Its log is "<name>.log".
  absl::StatusOr<std::string> Start(const std::string& name, std::vector<std::string> arguments,
                                    const std::stop_token& stop);

  // Kills those that have let no new connection in for half a minute. Call it often.
  void KillFrozen();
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
    std::shared_ptr<grpc::Channel> probe;  // The newest attempt to connect.
    int failed_probes = 0;                 // In a row.
  };

  fs::path LogOf(const std::string& name) const { return logs_ / (name + ".log"); }
  // Returns once it listens.
  absl::Status Launch(Service& service, const std::stop_token& stop);
  // Counts a death, and says so. An error if it is one too many.
  absl::Status CountDeath(Service& service, int exit_status);
  absl::Status Failure(const Service& service, int exit_status) const;
  std::string Cause(const Service& service, int exit_status) const;

  fs::path logs_;
  fs::path secrets_;
  Credentials credentials_;
  absl::Time probed_at_;
  std::vector<Service> services_;
};

}  // namespace empower
