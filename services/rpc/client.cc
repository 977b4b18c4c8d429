#include "services/rpc/client.h"

#include <absl/log/absl_log.h>
#include <absl/time/clock.h>
#include <grpcpp/create_channel.h>

#include "lib/base/threads.h"
#include "services/rpc/endpoints.h"

namespace empower {

std::shared_ptr<grpc::Channel> Connect(const std::string& address, const Credentials& credentials) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // Each channel makes a connection of its own, so a new one tests the peer afresh.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetLoadBalancingPolicyName("round_robin");
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 5'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10'000);
  arguments.SetInt("grpc.http2.ping_timeout_ms", 10'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // A shell's http_proxy is meant for the web, not for traffic between these services.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(
      address,
      credentials.token.empty()
          ? grpc::InsecureChannelCredentials()
          : grpc::CompositeChannelCredentials(
                grpc::SslCredentials({.pem_root_certs = credentials.authority}),
                grpc::AccessTokenCredentials(credentials.token)),
      arguments);
}

CallContext::CallContext(const std::stop_token& stop, absl::Duration timeout)
    : cancel_(stop, [this] { TryCancel(); }) {
  set_deadline(absl::ToChronoTime(absl::Now() + timeout));
}

absl::Status Link::Retry(const std::stop_token& stop,
                         const std::function<absl::Status()>& attempt) const {
  absl::Time logged_at = absl::InfinitePast();
  for (int64_t failures = 1; !stop.stop_requested(); ++failures) {
    const absl::Status status = attempt();
    if (!absl::IsUnavailable(status) && !absl::IsDeadlineExceeded(status) &&
        !absl::IsCancelled(status) && !absl::IsResourceExhausted(status)) {
      return Within(name, status);
    }
    if (!SleepUnlessStopped(absl::Milliseconds(100), stop)) break;
    if (absl::Now() - logged_at > absl::Seconds(10)) {
      ABSL_LOG(INFO) << "waiting for " << name << ": " << status.message();
      logged_at = absl::Now();
    }
    // A container's name appears only when it starts, and gRPC would wait minutes between look-ups.
    if (failures % 20 == 0) grpc::experimental::ChannelResetConnectionBackoff(channel.get());
  }
  return CheckNotStopped(stop);
}

}  // namespace empower
