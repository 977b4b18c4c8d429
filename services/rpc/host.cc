#include "services/rpc/host.h"

#include <absl/log/absl_log.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <netdb.h>

#include <chrono>
#include <string_view>

#include "lib/base/threads.h"
#include "services/rpc/certificates.h"

namespace empower {
namespace {

// Lets in the calls that have "authorization: Bearer <token>".
class TokenCheck final : public grpc::AuthMetadataProcessor {
 public:
  TokenCheck(const std::string& token, const char* name, prometheus::Counter& refused)
      : expected_("Bearer " + token), name_(name), refused_(refused) {}

  bool IsBlocking() const override { return false; }

  grpc::Status Process(const InputMetadata& headers, grpc::AuthContext* /*context*/,
                       OutputMetadata* /*consumed*/, OutputMetadata* /*response*/) override {
    const auto given = headers.find("authorization");
    if (given != headers.end() &&
        IsSameToken({given->second.data(), given->second.size()}, expected_)) {
      return grpc::Status::OK;
    }
    refused_.Increment();
    return {grpc::StatusCode::UNAUTHENTICATED, absl::StrCat("this service needs its ", name_)};
  }

 private:
  std::string expected_;
  const char* name_;
  prometheus::Counter& refused_;
};

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> CredentialsOf(const fs::path& secrets,
                                                                       const char* token_name,
                                                                       Metrics& metrics) {
  auto& refused = metrics.Counter("rpc_unauthenticated_total", "Calls without the right token.");
  if (secrets.empty()) return grpc::InsecureServerCredentials();
  ASSIGN_OR_RETURN(const std::string token, ReadToken(secrets / token_name));
  ASSIGN_OR_RETURN(const std::string certificate, ReadFile(secrets / kCertificate));
  ASSIGN_OR_RETURN(const std::string key, ReadFile(secrets / kPrivateKey));
  RETURN_IF_ERROR(Within((secrets / kCertificate).string(), CheckKeyPair(certificate, key)));
  grpc::SslServerCredentialsOptions options;
  options.pem_key_cert_pairs.push_back({.private_key = key, .cert_chain = certificate});
  std::shared_ptr<grpc::ServerCredentials> credentials = grpc::SslServerCredentials(options);
  credentials->SetAuthMetadataProcessor(std::make_shared<TokenCheck>(token, token_name, refused));
  return credentials;
}

// Whether every address that the name stands for is this machine's own.
bool IsLoopback(std::string_view host) {
  const std::string name(absl::StripSuffix(absl::StripPrefix(host, "["), "]"));
  addrinfo* found = nullptr;
  if (getaddrinfo(name.c_str(), nullptr, nullptr, &found) != 0) return false;
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  for (; found != nullptr; found = found->ai_next) {
    const bool own =
        found->ai_family == AF_INET
            ? ntohl(reinterpret_cast<sockaddr_in*>(found->ai_addr)->sin_addr.s_addr) >> 24 ==
                  IN_LOOPBACKNET
            : IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<sockaddr_in6*>(found->ai_addr)->sin6_addr);
    if (!own) return false;
  }
  return true;
}

// The HOST of HOST:PORT, if the service may listen there.
absl::StatusOr<std::string> HostOf(const std::string& address, bool has_secrets) {
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  if (colon == std::string::npos || colon == 0 ||
      !absl::SimpleAtoi(address.substr(colon + 1), &port) || port > 65535) {
    return Invalid("'", address, "' is not HOST:PORT, such as 127.0.0.1:50051");
  }
  std::string host = address.substr(0, colon);
  if (has_secrets || IsLoopback(host)) return host;
  return Refused(address, " is beyond loopback, where a service needs a token and TLS. Run ",
                 "`empower secrets --out FOLDER --host NAME` and pass --secrets FOLDER");
}

absl::Status CannotListen(std::string_view address) {
  return Refused("cannot listen on ", address, ": the port is taken or the host is not this one");
}

// A path that answers 200 with none of our series, and 404 until this is called.
void AddProbe(prometheus::Exposer& exposer, const std::string& path) {
  exposer.RegisterCollectable({}, path);
}

}  // namespace

absl::StatusOr<Host> Host::Start(const Endpoints& endpoints, grpc::Service& service,
                                 const Calls& calls, const char* token_name) {
  Metrics& metrics = calls.metrics();
  Endpoints bound;
  ASSIGN_OR_RETURN(bound.grpc, HostOf(endpoints.grpc, !endpoints.secrets.empty()));
  ASSIGN_OR_RETURN(bound.metrics, HostOf(endpoints.metrics, !endpoints.secrets.empty()));
  Host host;
  host.service_name_ = calls.service();
  host.linger_ = absl::Seconds(endpoints.linger_seconds);
  host.metrics_ = &metrics;
  RETURN_IF_ERROR(host.StartHttp(endpoints, metrics));
  ASSIGN_OR_RETURN(const int port, host.StartGrpc(endpoints, service, token_name));
  AddProbe(*host.exposer_, "/live");

  absl::StrAppend(&bound.grpc, ":", port);
  absl::StrAppend(&bound.metrics, ":", host.exposer_->GetListeningPorts().front());
  ABSL_LOG(INFO) << "listening on " << bound.grpc << (endpoints.secrets.empty() ? "" : " with TLS")
                 << ", using " << AvailableCores() << " cores";
  endpoints.on_listening(bound);
  return host;
}

absl::Status Host::StartHttp(const Endpoints& endpoints, Metrics& metrics) {
  try {
    exposer_ = std::make_unique<prometheus::Exposer>(endpoints.metrics, /*num_threads=*/4);
  } catch (const std::exception&) {
    return CannotListen(endpoints.metrics);
  }
  const fs::path token_file = fs::path(endpoints.secrets) / kMetricsToken;
  const bool is_local = HostOf(endpoints.metrics, /*has_secrets=*/false).ok();
  if (!endpoints.secrets.empty() && (!is_local || fs::exists(token_file))) {
    ASSIGN_OR_RETURN(const std::string token, ReadToken(token_file));
    exposer_->RegisterAuth(
        [token](const std::string& /*user*/, const std::string& password) {
          return IsSameToken(password, token);
        },
        "empower");
  }
  served_.reset(&metrics, [](Metrics*) {});
  exposer_->RegisterCollectable(served_);
  return absl::OkStatus();
}

absl::StatusOr<int> Host::StartGrpc(const Endpoints& endpoints, grpc::Service& service,
                                    const char* token_name) {
  ASSIGN_OR_RETURN(const auto credentials, CredentialsOf(endpoints.secrets, token_name, *metrics_));
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  int port = 0;
  builder.AddListeningPort(endpoints.grpc, credentials, &port)
      .RegisterService(&service)
      .SetMaxReceiveMessageSize(kMaxMessageBytes)
      .SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(kMaxCalls))
      // Otherwise a second server would silently share the port and take half of the calls.
      .AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0)
      .AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000)
      .AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000)
      .AddChannelArgument("grpc.http2.ping_timeout_ms", 20'000)
      .AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 1'000);
  // Callers look a name up again only when they reconnect, which is how they find new replicas.
  // Calls in progress go on over the old connection.
  if (!endpoints.secrets.empty())
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS, 60'000);
  server_ = builder.BuildAndStart();
  if (server_ == nullptr) return CannotListen(endpoints.grpc);
  server_->GetHealthCheckService()->SetServingStatus(service_name_, false);
  return port;
}

Host::~Host() {
  if (server_ != nullptr)
    server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1));
}

void Host::SetReady() {
  server_->GetHealthCheckService()->SetServingStatus(service_name_, true);
  AddProbe(*exposer_, "/ready");
}

absl::Status Host::Linger(const absl::Status& outcome, const std::stop_token& stop) {
  const bool diverged = absl::IsOutOfRange(outcome);
  metrics_->Gauge("training_diverged", "1 if a loss that is not finite ended the training.")
      .Set(diverged ? 1 : 0);
  if (linger_ > absl::ZeroDuration() && (diverged || outcome.ok())) {
    ABSL_LOG(INFO) << (diverged ? outcome.message() : "finished") << "; staying for " << linger_;
    SleepUnlessStopped(linger_, stop);
  }
  return outcome;
}

}  // namespace empower
