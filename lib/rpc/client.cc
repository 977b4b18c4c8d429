#include "lib/rpc/client.h"

#include <absl/log/absl_log.h>
#include <absl/time/clock.h>
#include <grpcpp/create_channel.h>

#include "lib/base/threads.h"
#include "lib/rpc/endpoints.h"

namespace empower {

std::shared_ptr<grpc::Channel> Connect(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 20'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // A shell's http_proxy is meant for the web, not for traffic between these services.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

CallContext::CallContext(const std::stop_token& stop, absl::Duration timeout)
    : cancel_(stop, [this] { TryCancel(); }) {
  set_deadline(absl::ToChronoTime(absl::Now() + timeout));
}

absl::Status Retry(std::string_view peer, const std::stop_token& stop,
                   const std::function<absl::Status()>& attempt) {
  while (!stop.stop_requested()) {
    const absl::Status status = attempt();
    if (!absl::IsUnavailable(status) && !absl::IsDeadlineExceeded(status) &&
        !absl::IsCancelled(status) && !absl::IsResourceExhausted(status)) {
      return Within(peer, status);
    }
    if (SleepUnlessStopped(absl::Milliseconds(100), stop)) {
      ABSL_LOG_EVERY_N_SEC(INFO, 10) << "waiting for " << peer << ": " << status.message();
    }
  }
  return CheckNotStopped(stop);
}

}  // namespace empower
