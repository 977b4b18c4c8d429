#include "lib/rpc/service.h"

#include <absl/time/clock.h>
#include <grpcpp/impl/rpc_service_method.h>
#include <grpcpp/support/method_handler.h>

#include <tuple>

#include "lib/rpc/parse.h"
#include "lib/rpc/status.h"

// Methods are registered as generated code does it, but with messages left as bytes.
namespace empower {
namespace {

using grpc::ByteBuffer;
using grpc::internal::RpcMethod;
using grpc::internal::RpcServiceMethod;
using ByteStream = grpc::ServerReaderWriter<ByteBuffer, ByteBuffer>;

absl::Status Parse(const ByteBuffer& buffer, Message& message) {
  grpc::Slice whole;
  RETURN_IF_ERROR(FromGrpc(buffer.DumpToSingleSlice(&whole)));
  return ParseBounded({reinterpret_cast<const char*>(whole.begin()), whole.size()}, message);
}

ByteBuffer Serialise(const Message& message) {
  const grpc::Slice bytes(message.ByteSizeLong());
  std::ignore = message.SerializeWithCachedSizesToArray(const_cast<uint8_t*>(bytes.begin()));
  return {&bytes, 1};
}

}  // namespace

const std::string& Service::PathOf(const std::string& method) {
  return paths_.emplace_back(absl::StrCat("/", name_, "/", method));
}

prometheus::Counter& Service::Calls(const std::string& path, absl::StatusCode code) {
  return metrics_.Counter("rpc_calls_total", "Finished gRPC calls.",
                          {{"method", path}, {"code", absl::StatusCodeToString(code)}});
}

void Service::AddUnary(const std::string& method, const Message& request_type,
                       const Message& response_type, const UnaryAnswer& answer) {
  const std::string& path = PathOf(method);
  auto& successes = Calls(path, absl::StatusCode::kOk);
  auto& durations =
      metrics_.Durations("rpc_duration_seconds", "Length of gRPC calls.", {{"method", path}});
  const auto handle = [&, this, answer](Service*, grpc::ServerContext* context,
                                        const ByteBuffer* in, ByteBuffer* out) {
    const absl::Time start = absl::Now();
    const absl::Status status = Catching([&]() -> absl::Status {
      const std::unique_ptr<Message> request(request_type.New());
      const std::unique_ptr<Message> response(response_type.New());
      RETURN_IF_ERROR(Parse(*in, *request));
      RETURN_IF_ERROR(answer(*context, *request, *response));
      *out = Serialise(*response);
      return absl::OkStatus();
    });
    (status.ok() ? successes : Calls(path, status.code())).Increment();
    durations.Observe(absl::ToDoubleSeconds(absl::Now() - start));
    return ToGrpc(status);
  };
  AddMethod(new RpcServiceMethod(
      path.c_str(), RpcMethod::NORMAL_RPC,
      new grpc::internal::RpcMethodHandler<Service, ByteBuffer, ByteBuffer>(handle, this)));
}

void Service::AddStream(const std::string& method, const StreamAnswer& answer) {
  const std::string& path = PathOf(method);
  const auto handle = [&, this, answer](Service*, grpc::ServerContext* context, ByteStream* bytes) {
    if (!streams_.Open(*context)) {
      Calls(path, absl::StatusCode::kResourceExhausted).Increment();
      return ToGrpc(absl::ResourceExhaustedError("too many streams are open"));
    }
    absl::Status status;
    const Stream stream{
        .read =
            [&](Message& message) {
              ByteBuffer in;
              streams_.SetIdle(*context, true);
              const bool more = bytes->Read(&in);
              streams_.SetIdle(*context, false);
              return more && (status = Parse(in, message)).ok();
            },
        .write = [&](const Message& message) { return bytes->Write(Serialise(message)); }};
    const absl::Status answered = Catching([&] { return answer(*context, stream); });
    streams_.Close(*context);
    status.Update(answered);
    Calls(path, status.code()).Increment();
    return ToGrpc(status);
  };
  AddMethod(new RpcServiceMethod(
      path.c_str(), RpcMethod::BIDI_STREAMING,
      new grpc::internal::BidiStreamingHandler<Service, ByteBuffer, ByteBuffer>(handle, this)));
}

}  // namespace empower
