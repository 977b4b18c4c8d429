#pragma once

#include <absl/status/status.h>
#include <google/protobuf/message.h>
#include <grpcpp/impl/proto_utils.h>

#include <string_view>

namespace empower {

// Parses a message from a caller, in memory of the order of its length. Protobuf's parser alone
// would turn 64 MiB of empty submessages into gigabytes.
absl::Status ParseBounded(std::string_view bytes, google::protobuf::Message& message);

// ParseBounded in the form that gRPC takes. The generated services include this header.
struct BoundedCodec {
  static grpc::Status Serialize(const google::protobuf::MessageLite& message,
                                grpc::ByteBuffer* bytes, bool* own_bytes);
  static grpc::Status Deserialize(grpc::ByteBuffer* bytes, google::protobuf::MessageLite* message);

  // A stream's Read fails alike at the end and on a bad message, so Deserialize leaves its reason
  // in the message. This gives that reason, or OK if the message was cleared before the Read.
  static absl::Status RefusalIn(const google::protobuf::Message& message);
};

namespace v1 {
class EvaluateRequest;
class SampleRequest;
class StreamQueryRequest;
class WatchPolicyRequest;
}  // namespace v1

}  // namespace empower

// Unary calls read their requests as MessageLite, and streams by their own type.
template <>
class grpc::SerializationTraits<google::protobuf::MessageLite> : public empower::BoundedCodec {};
template <>
class grpc::SerializationTraits<empower::v1::EvaluateRequest> : public empower::BoundedCodec {};
template <>
class grpc::SerializationTraits<empower::v1::SampleRequest> : public empower::BoundedCodec {};
template <>
class grpc::SerializationTraits<empower::v1::StreamQueryRequest> : public empower::BoundedCodec {};
template <>
class grpc::SerializationTraits<empower::v1::WatchPolicyRequest> : public empower::BoundedCodec {};
