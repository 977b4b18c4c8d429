#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/server_context.h>

#include <functional>
#include <list>
#include <memory>
#include <string>

#include "lib/base/status.h"
#include "lib/rpc/metrics.h"
#include "lib/rpc/open_streams.h"

namespace empower {

using Message = google::protobuf::Message;

// The server's end of a call that streams either way.
struct Stream {
  // False once the caller has gone or finished, or has sent something malformed.
  std::function<bool(Message&)> read;
  std::function<bool(const Message&)> write;
};

// The base of the services' handlers. Their methods return absl::Status and may throw. Requests are
// parsed by ParseBounded, and calls are counted and timed.
class Service : public grpc::Service {
 public:
  const std::string& name() const { return name_; }

 protected:
  // `name` is the full one from the .proto file. `metrics` must outlive the service.
  Service(std::string name, Metrics& metrics) : name_(std::move(name)), metrics_(metrics) {}

  template <typename Handler, typename Request, typename Response>
  void Add(const std::string& method,
           absl::Status (Handler::*answer)(const grpc::ServerContext&, const Request&, Response&)) {
    AddUnary(method, Request::default_instance(), Response::default_instance(),
             [this, answer](const grpc::ServerContext& context, const Message& request,
                            Message& response) {
               return (static_cast<Handler*>(this)->*answer)(
                   context, static_cast<const Request&>(request), static_cast<Response&>(response));
             });
  }

  template <typename Handler>
  void Add(const std::string& method,
           absl::Status (Handler::*answer)(const grpc::ServerContext&, const Stream&)) {
    AddStream(method, std::bind_front(answer, static_cast<Handler*>(this)));
  }

 private:
  using UnaryAnswer =
      std::function<absl::Status(const grpc::ServerContext&, const Message&, Message&)>;
  using StreamAnswer = std::function<absl::Status(const grpc::ServerContext&, const Stream&)>;

  void AddUnary(const std::string& method, const Message& request_type,
                const Message& response_type, const UnaryAnswer& answer);
  void AddStream(const std::string& method, const StreamAnswer& answer);
  const std::string& PathOf(const std::string& method);
  prometheus::Counter& Calls(const std::string& path, absl::StatusCode code);

  std::string name_;
  Metrics& metrics_;
  OpenStreams streams_;
  std::list<std::string> paths_;  // gRPC keeps pointers to them.
};

}  // namespace empower
