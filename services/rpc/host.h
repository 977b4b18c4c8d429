#pragma once

#include <grpcpp/server.h>
#include <prometheus/exposer.h>

#include <memory>
#include <stop_token>
#include <string>

#include "lib/base/status.h"
#include "services/rpc/calls.h"
#include "services/rpc/endpoints.h"
#include "services/rpc/metrics.h"
#include "services/rpc/secrets.h"

namespace empower {

// Serves one gRPC service with health checks and reflection, and /metrics, /live and /ready over
// HTTP. The health of the empty name says that the process is alive; that of the service's name
// says that it is ready. Destruction gives running calls a second to finish, then cancels them.
class Host {
 public:
  // `service` and the metrics of its `calls` must outlive the host. With secrets, callers need the
  // token so named.
  static absl::StatusOr<Host> Start(const Endpoints& endpoints, grpc::Service& service,
                                    const Calls& calls, const char* token_name);

  Host(Host&&) = default;
  ~Host();

  void SetReady();
  // Takes and returns how a training ended, where OUT_OF_RANGE means that it diverged. After that
  // or a success it lingers as asked, so that Prometheus and late callers hear of it.
  absl::Status Linger(const absl::Status& outcome, const std::stop_token& stop);

 private:
  Host() = default;

  absl::Status StartHttp(const Endpoints& endpoints, Metrics& metrics);
  // Returns the port.
  absl::StatusOr<int> StartGrpc(const Endpoints& endpoints, grpc::Service& service,
                                const char* token_name);

  std::string service_name_;
  absl::Duration linger_;
  Metrics* metrics_ = nullptr;
  std::shared_ptr<prometheus::Collectable> served_;  // The exposer wants a shared pointer.
  std::unique_ptr<prometheus::Exposer> exposer_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace empower
