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

  // An error, with the cause from its log, if any service has ended.
  absl::Status CheckRunning();

  // The services in the form of Prometheus's file-based discovery.
  std::string DiscoveryJson() const;

 private:
  struct Service {
    std::string name;
    std::unique_ptr<Process> process;
    Endpoints endpoints;
  };

  fs::path LogOf(const std::string& name) const { return logs_ / (name + ".log"); }
  absl::Status Failure(const std::string& name, int exit_status) const;

  fs::path program_ = fs::read_symlink("/proc/self/exe");
  fs::path logs_;
  std::vector<Service> services_;
};

}  // namespace empower
