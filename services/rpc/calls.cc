#include "services/rpc/calls.h"

#include <absl/time/clock.h>
#include <google/protobuf/descriptor.h>

#include "services/rpc/status.h"

namespace empower {

Calls::Calls(const std::string& service, Metrics& metrics) : service_(service), metrics_(metrics) {
  const auto& methods =
      *google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(service);
  for (int i = 0; i < methods.method_count(); ++i) {
    if (methods.method(i)->server_streaming()) continue;
    const std::string name(methods.method(i)->name());
    auto& durations = metrics.Durations("rpc_duration_seconds", "Length of gRPC calls.",
                                        {{"method", PathOf(name)}});
    unary_.emplace(name, UnarySeries{Finished(name, absl::StatusCode::kOk), durations});
  }
}

prometheus::Counter& Calls::Finished(const std::string& method, absl::StatusCode code) {
  return metrics_.Counter("rpc_calls_total", "Finished gRPC calls.",
                          {{"method", PathOf(method)}, {"code", absl::StatusCodeToString(code)}});
}

grpc::Status Calls::Unary(const std::string& method, absl::FunctionRef<absl::Status()> answer) {
  const UnarySeries& series = unary_.at(method);
  const absl::Time start = absl::Now();
  const absl::Status status = Catching(answer);
  (status.ok() ? series.successes : Finished(method, status.code())).Increment();
  series.durations.Observe(absl::ToDoubleSeconds(absl::Now() - start));
  return ToGrpc(status);
}

grpc::Status Calls::Streaming(const std::string& method, grpc::ServerContext& context,
                              absl::FunctionRef<absl::Status()> answer) {
  absl::Status status = absl::ResourceExhaustedError("too many streams are open");
  if (streams_.Open(context)) {
    status = Catching(answer);
    streams_.Close(context);
  }
  Finished(method, status.code()).Increment();
  return ToGrpc(status);
}

}  // namespace empower
