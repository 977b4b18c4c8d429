#pragma once

#include <grpcpp/impl/service_type.h>
#include <grpcpp/server.h>
#include <prometheus/exposer.h>

#include <memory>
#include <string>

#include "lib/base/status.h"
#include "lib/rpc/endpoints.h"
#include "lib/rpc/metrics.h"

namespace empower {

// Serves one gRPC service with health checks, reflection, call metrics and /metrics over HTTP.
// The health of the empty name says that the process is alive; that of the service's name says
// that it is ready. Destruction gives running calls a second to finish, then cancels them.
class Host {
 public:
  // `service` and `metrics` must outlive the host.
  static absl::StatusOr<Host> Start(const Endpoints& endpoints, grpc::Service& service,
                                    std::string service_name, Metrics& metrics);

  Host(Host&&) = default;
  ~Host();

  void SetReady();

 private:
  Host() = default;

  std::string service_name_;
  std::unique_ptr<prometheus::Exposer> exposer_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace empower
