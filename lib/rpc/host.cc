#include "lib/rpc/host.h"

#include <absl/strings/numbers.h>
#include <absl/time/clock.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/support/server_interceptor.h>

#include <chrono>
#include <string_view>
#include <vector>

namespace empower {
namespace {

namespace hooks = grpc::experimental;

// Counts and times one call.
class CallRecorder final : public hooks::Interceptor {
 public:
  CallRecorder(Metrics& metrics, std::string method)
      : metrics_(metrics), method_(std::move(method)) {}

  void Intercept(hooks::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(hooks::InterceptionHookPoints::PRE_SEND_STATUS)) {
      const auto code = static_cast<absl::StatusCode>(batch->GetSendStatus().error_code());
      metrics_
          .Counter("rpc_calls_total", "Finished gRPC calls.",
                   {{"method", method_}, {"code", absl::StatusCodeToString(code)}})
          .Increment();
      metrics_.Durations("rpc_duration_seconds", "Length of gRPC calls.", {{"method", method_}})
          .Observe(absl::ToDoubleSeconds(absl::Now() - start_));
    }
    batch->Proceed();
  }

 private:
  Metrics& metrics_;
  std::string method_;
  absl::Time start_ = absl::Now();
};

class CallRecorders final : public hooks::ServerInterceptorFactoryInterface {
 public:
  explicit CallRecorders(Metrics& metrics) : metrics_(metrics) {}

  // gRPC presents a call to an unknown method as a stream in both directions, under a name that the
  // caller chose. Leaving such streams out keeps the set of labels bounded.
  hooks::Interceptor* CreateServerInterceptor(hooks::ServerRpcInfo* call) override {
    if (call->type() != hooks::ServerRpcInfo::Type::UNARY) return nullptr;
    return new CallRecorder(metrics_, call->method());
  }

 private:
  Metrics& metrics_;
};

// The part of HOST:PORT up to and including the colon.
absl::StatusOr<std::string> HostPrefix(const std::string& address) {
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  if (colon == std::string::npos || colon == 0 ||
      !absl::SimpleAtoi(address.substr(colon + 1), &port) || port > 65535) {
    return Invalid("'", address, "' is not HOST:PORT, such as 127.0.0.1:50051");
  }
  return address.substr(0, colon + 1);
}

absl::Status CannotListen(std::string_view address) {
  return Refused("cannot listen on ", address, ": the port is taken or the host is not this one");
}

}  // namespace

absl::StatusOr<Host> Host::Start(const Endpoints& endpoints, grpc::Service& service,
                                 std::string service_name, Metrics& metrics) {
  Endpoints bound;
  ASSIGN_OR_RETURN(bound.grpc, HostPrefix(endpoints.grpc));
  ASSIGN_OR_RETURN(bound.metrics, HostPrefix(endpoints.metrics));
  Host host;
  host.service_name_ = std::move(service_name);
  try {
    host.exposer_ = std::make_unique<prometheus::Exposer>(endpoints.metrics);
  } catch (const std::exception&) {
    return CannotListen(endpoints.metrics);
  }
  host.exposer_->RegisterCollectable(metrics.registry());

  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  int port = 0;
  builder.AddListeningPort(endpoints.grpc, grpc::InsecureServerCredentials(), &port)
      .RegisterService(&service)
      .SetMaxReceiveMessageSize(kMaxMessageBytes)
      // Otherwise a second server would silently share the port and take half of the calls.
      .AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0)
      .AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 20'000)
      .AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5'000);
  std::vector<std::unique_ptr<hooks::ServerInterceptorFactoryInterface>> recorders;
  recorders.push_back(std::make_unique<CallRecorders>(metrics));
  builder.experimental().SetInterceptorCreators(std::move(recorders));
  host.server_ = builder.BuildAndStart();
  if (host.server_ == nullptr) return CannotListen(endpoints.grpc);
  host.server_->GetHealthCheckService()->SetServingStatus(host.service_name_, false);

  absl::StrAppend(&bound.grpc, port);
  absl::StrAppend(&bound.metrics, host.exposer_->GetListeningPorts().front());
  endpoints.on_listening(bound);
  return host;
}

Host::~Host() {
  if (server_ != nullptr)
    server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1));
}

void Host::SetReady() { server_->GetHealthCheckService()->SetServingStatus(service_name_, true); }

}  // namespace empower
