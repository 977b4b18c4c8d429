#pragma once

#include <absl/time/time.h>
#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "lib/base/status.h"
#include "services/rpc/secrets.h"
#include "services/rpc/status.h"

namespace empower {

// A channel that reconnects quickly, notices a frozen peer, and spreads its calls over all the
// addresses that a name has.
std::shared_ptr<grpc::Channel> Connect(const std::string& address,
                                       const Credentials& credentials = {});

// The context of one call, which a stop cancels.
class CallContext : public grpc::ClientContext {
 public:
  explicit CallContext(const std::stop_token& stop,
                       absl::Duration timeout = absl::InfiniteDuration());

 private:
  std::stop_callback<std::function<void()>> cancel_;
};

// The channel to a service, with the service's name and address for messages.
struct Link {
  Link(std::string_view role, const std::string& address, const Credentials& credentials)
      : name(absl::StrCat(role, " at ", address)), channel(Connect(address, credentials)) {}

  // Repeats `attempt` while the service is unreachable, busy or going away, and logs what it is
  // waiting for. Returns any other result, or CANCELLED after a stop.
  absl::Status Retry(const std::stop_token& stop,
                     const std::function<absl::Status()>& attempt) const;

  std::string name;
  std::shared_ptr<grpc::Channel> channel;
};

template <typename Service>
struct Peer : Link {
  using Stub = Service::Stub;

  Peer(std::string_view role, const std::string& address, const Credentials& credentials = {})
      : Link(role, address, credentials), stub(Service::NewStub(channel)) {}

  // Makes a unary call under Retry.
  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                                const Request& request, const std::stop_token& stop) const {
    Response response;
    RETURN_IF_ERROR(Retry(stop, [&] {
      CallContext context(stop, absl::Minutes(2));
      return FromGrpc((*stub.*method)(&context, request, &response));
    }));
    return response;
  }

  std::unique_ptr<Stub> stub;
};

}  // namespace empower
