#include "lib/rpc/parse.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

namespace empower {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using Wire = google::protobuf::internal::WireFormatLite;

constexpr int64_t kMaxParts = 1 << 20;

// Takes from `budget` the parts that are larger in memory than on the wire: all but floats and
// bytes. False if they are too many or malformed.
bool CountParts(std::string_view bytes, const Descriptor& type, int64_t& budget) {
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(bytes.data()),
                                               static_cast<int>(bytes.size()));
  for (uint32_t tag = input.ReadTag(); tag != 0 && budget >= 0; tag = input.ReadTag()) {
    const FieldDescriptor* field = type.FindFieldByNumber(Wire::GetTagFieldNumber(tag));
    const auto is = [&](FieldDescriptor::Type kind) {
      return field != nullptr && field->type() == kind;
    };
    const Wire::WireType wire = Wire::GetTagWireType(tag);
    if (!is(FieldDescriptor::TYPE_FLOAT) || wire != Wire::WIRETYPE_FIXED32) --budget;
    if (wire != Wire::WIRETYPE_LENGTH_DELIMITED) {
      if (wire == Wire::WIRETYPE_START_GROUP || !Wire::SkipField(&input, tag)) return false;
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

absl::Status ParseBounded(std::string_view bytes, google::protobuf::Message& message) {
  int64_t budget = kMaxParts;
  if (CountParts(bytes, *message.GetDescriptor(), budget) && message.ParseFromString(bytes)) {
    return absl::OkStatus();
  }
  if (budget < 0) return Invalid("the request has over ", kMaxParts, " parts");
  return Invalid("the request cannot be read as ", message.GetTypeName());
}

}  // namespace empower
