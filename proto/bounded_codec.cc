#include "proto/bounded_codec.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/unknown_field_set.h>

#include "lib/base/status.h"

namespace empower {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::MessageLite;

constexpr int64_t kMaxParts = 1 << 20;

// The low three bits of a tag, as in Protocol Buffers' encoding guide.
enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kLengthPrefixed = 2, kFixed32 = 5 };

// Takes from `budget` the parts that are larger in memory than on the wire: all but floats and
// bytes. False if they are too many or malformed.
bool CountParts(std::string_view bytes, const google::protobuf::Descriptor& type, int64_t& budget) {
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(bytes.data()),
                                               static_cast<int>(bytes.size()));
  for (uint32_t tag = input.ReadTag(); tag != 0 && budget >= 0; tag = input.ReadTag()) {
    const FieldDescriptor* field = type.FindFieldByNumber(static_cast<int>(tag >> 3));
    const auto is = [&](FieldDescriptor::Type kind) {
      return field != nullptr && field->type() == kind;
    };
    const uint32_t wire = tag & 7;
    if (!is(FieldDescriptor::TYPE_FLOAT) || wire != kFixed32) --budget;
    if (wire != kLengthPrefixed) {
      uint64_t number = 0;
      const bool skipped = (wire == kVarint && input.ReadVarint64(&number)) ||
                           (wire == kFixed64 && input.Skip(8)) ||
                           (wire == kFixed32 && input.Skip(4));
      if (!skipped) return false;
      continue;
    }
    int length = 0;
    if (!input.ReadVarintSizeAsInt(&length) || !input.Skip(length)) return false;
    if (is(FieldDescriptor::TYPE_MESSAGE)) {
      const std::string_view inner = bytes.substr(input.CurrentPosition() - length, length);
      if (!CountParts(inner, *field->message_type(), budget)) return false;
    } else if (field != nullptr && field->is_packable() && !is(FieldDescriptor::TYPE_FLOAT)) {
      budget -= length;
    }
  }
  return budget >= 0;
}

}  // namespace

absl::Status ParseBounded(std::string_view bytes, Message& message) {
  int64_t budget = kMaxParts;
  if (CountParts(bytes, *message.GetDescriptor(), budget) && message.ParseFromString(bytes)) {
    return absl::OkStatus();
  }
  if (budget < 0) return Invalid("the request has over ", kMaxParts, " parts");
  return Invalid("the request cannot be read as ", message.GetTypeName());
}

grpc::Status BoundedCodec::Serialize(const MessageLite& message, grpc::ByteBuffer* bytes,
                                     bool* own_bytes) {
  return grpc::SerializationTraits<Message>::Serialize(message, bytes, own_bytes);
}

grpc::Status BoundedCodec::Deserialize(grpc::ByteBuffer* bytes, MessageLite* message) {
  auto& parsed = google::protobuf::DownCastMessage<Message>(*message);
  grpc::Slice whole;
  if (grpc::Status status = bytes->DumpToSingleSlice(&whole); !status.ok()) return status;
  bytes->Clear();
  const absl::Status status = Catching([&] {
    return ParseBounded({reinterpret_cast<const char*>(whole.begin()), whole.size()}, parsed);
  });
  if (status.ok()) return grpc::Status::OK;
  parsed.Clear();
  parsed.GetReflection()->MutableUnknownFields(&parsed)->AddLengthDelimited(1, status.message());
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

absl::Status BoundedCodec::RefusalIn(const Message& message) {
  const auto& left = message.GetReflection()->GetUnknownFields(message);
  return left.empty() ? absl::OkStatus() : Invalid(left.field(0).length_delimited());
}

}  // namespace empower
