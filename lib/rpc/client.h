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
#include "lib/rpc/status.h"

namespace empower {

// A channel that reconnects quickly and notices a frozen peer.
std::shared_ptr<grpc::Channel> Connect(const std::string& address);

// The context of one call, which a stop cancels.
class CallContext : public grpc::ClientContext {
 public:
  explicit CallContext(const std::stop_token& stop,
                       absl::Duration timeout = absl::InfiniteDuration());

 private:
  std::stop_callback<std::function<void()>> cancel_;
};

// Repeats `attempt` while `peer` is unreachable, busy or going away, and logs what it is waiting
// for. Returns any other result, or CANCELLED after a stop.
absl::Status Retry(std::string_view peer, const std::stop_token& stop,
                   const std::function<absl::Status()>& attempt);

// A service's stub, with its name and address for messages.
template <typename Service>
struct Peer {
  using Stub = Service::Stub;

  Peer(std::string_view role, const std::string& address)
      : name(absl::StrCat(role, " at ", address)), stub(Service::NewStub(Connect(address))) {}

  // Makes a unary call under Retry.
  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                                const Request& request, const std::stop_token& stop) const {
    Response response;
    RETURN_IF_ERROR(Retry(name, stop, [&] {
      CallContext context(stop, absl::Minutes(2));
      return FromGrpc((*stub.*method)(&context, request, &response));
    }));
    return response;
  }

  std::string name;
  std::unique_ptr<Stub> stub;
};

}  // namespace empower
