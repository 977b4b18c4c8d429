#include "services/rpc/calls.h"

#include <absl/time/clock.h>
#include <google/protobuf/descriptor.h>

#include <algorithm>

#include "services/rpc/status.h"

namespace empower {

bool OpenStreams::Open(grpc::ServerContext& call) {
  const absl::MutexLock lock(mu_);
  if (std::ssize(idle_since_) >= kMaxCalls / 2) {
    const auto oldest =
        std::ranges::min_element(idle_since_, {}, [](const auto& stream) { return stream.second; });
    if (oldest->second > absl::Now() - absl::Seconds(1)) return false;
    oldest->first->TryCancel();
    idle_since_.erase(oldest);
  }
  idle_since_[&call] = absl::InfiniteFuture();
  return true;
}

void OpenStreams::Close(grpc::ServerContext& call) {
  const absl::MutexLock lock(mu_);
  idle_since_.erase(&call);
}

void OpenStreams::SetIdle(grpc::ServerContext& call, bool idle) {
  const absl::MutexLock lock(mu_);
  if (const auto found = idle_since_.find(&call); found != idle_since_.end())
    found->second = idle ? absl::Now() : absl::InfiniteFuture();
}

Calls::Calls(const std::string& service, Metrics& metrics) : service_(service), metrics_(metrics) {
  const auto& methods =
      *google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(service);
  for (int i = 0; i < methods.method_count(); ++i) {
    if (methods.method(i)->server_streaming()) continue;
    const std::string name(methods.method(i)->name());
    auto& durations = metrics.Histogram("rpc_duration_seconds", "Length of gRPC calls.",
                                        {1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1, 3, 10},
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
