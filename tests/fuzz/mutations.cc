#include "tests/fuzz/mutations.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <string_view>

namespace empower {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

constexpr auto kWords = std::to_array<std::string_view>({"0",
                                                         "1",
                                                         "-1",
                                                         "2048",
                                                         "4096",
                                                         "65537",
                                                         "2147483648",
                                                         "9223372036854775807",
                                                         "18446744073709551616",
                                                         "1e308",
                                                         "nan",
                                                         ".inf",
                                                         "null",
                                                         "true",
                                                         "[",
                                                         "]",
                                                         "{",
                                                         "}",
                                                         "(",
                                                         ")",
                                                         ",",
                                                         ":",
                                                         ": ",
                                                         "\"",
                                                         "'",
                                                         "\n",
                                                         "\r",
                                                         "\\",
                                                         "- ",
                                                         "? ",
                                                         "&a ",
                                                         "*a",
                                                         "---\n",
                                                         "!!",
                                                         "|",
                                                         "#",
                                                         "%",
                                                         "\xff",
                                                         "\xEF\xBB\xBF",
                                                         "True",
                                                         ">f8",
                                                         "|b1"});
constexpr auto kIntegers = std::to_array<int64_t>(
    {0, 1, 2, 3, -1, 5, 255, 8192, 8193, INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN});
constexpr auto kReals = std::to_array<float>({0, 0.5, 1, -1, 2, 1e-45F, 1e9F, 3e38F, INFINITY,
                                              -INFINITY, std::numeric_limits<float>::quiet_NaN()});

// Sets a single field, or adds to a repeated one.
void Put(Message& message, const FieldDescriptor* field, Rng& rng) {
  using google::protobuf::Reflection;
  const Reflection* fields = message.GetReflection();
  const auto put = [&](auto set, auto add, auto item) {
    (fields->*(field->is_repeated() ? add : set))(&message, field, item);
  };
  const int64_t integer = rng.Pick(kIntegers);
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      put(&Reflection::SetInt32, &Reflection::AddInt32, static_cast<int32_t>(integer));
      break;
    case FieldDescriptor::CPPTYPE_ENUM:
      put(&Reflection::SetEnumValue, &Reflection::AddEnumValue, static_cast<int>(integer));
      break;
    case FieldDescriptor::CPPTYPE_INT64:
      put(&Reflection::SetInt64, &Reflection::AddInt64, integer);
      break;
    case FieldDescriptor::CPPTYPE_UINT64:
      put(&Reflection::SetUInt64, &Reflection::AddUInt64, static_cast<uint64_t>(integer));
      break;
    case FieldDescriptor::CPPTYPE_FLOAT:
      put(&Reflection::SetFloat, &Reflection::AddFloat, rng.Pick(kReals));
      break;
    case FieldDescriptor::CPPTYPE_DOUBLE:
      put(&Reflection::SetDouble, &Reflection::AddDouble, rng.Pick(kReals));
      break;
    case FieldDescriptor::CPPTYPE_STRING:
      fields->SetString(&message, field, Mutated(fields->GetString(message, field), rng));
      break;
    case FieldDescriptor::CPPTYPE_MESSAGE:
      Mutate(field->is_repeated() ? *fields->AddMessage(&message, field)
                                  : *fields->MutableMessage(&message, field),
             rng);
      break;
    default:
      break;
  }
}

}  // namespace

int64_t FuzzRounds(int64_t usual) {
  const char* scale = std::getenv("EMPOWER_FUZZ_SCALE");
  return scale == nullptr ? usual : usual * std::stoll(scale);
}

std::string Mutated(std::string bytes, Rng& rng) {
  for (int64_t edits = 1 + rng.Below(3); edits > 0; --edits) {
    const int64_t at = rng.Below(std::ssize(bytes) + 1);
    const int64_t length = rng.Below(12);
    const auto digit = std::find_if(bytes.begin() + at, bytes.end(), absl::ascii_isdigit);
    switch (rng.Below(8)) {
      case 0:
        bytes.erase(at, rng.Below(4) == 0 ? std::string::npos : length);
        break;
      case 1:
        bytes.replace(at, 1, 1, static_cast<char>(rng.Below(256)));
        break;
      case 2:
        bytes.insert(at, bytes.substr(rng.Below(at + 1), 4 * length));
        break;
      case 3:
        bytes.insert(at, rng.Below(3000), rng.Pick(kWords).front());
        break;
      case 4:
        bytes.insert(at, rng.Pick(kWords));
        break;
      default:
        bytes.replace(digit, std::find_if_not(digit, bytes.end(), absl::ascii_isdigit),
                      kWords[rng.Below(12)]);
    }
  }
  return bytes;
}

void Mutate(Message& message, Rng& rng) {
  const google::protobuf::Reflection* fields = message.GetReflection();
  const google::protobuf::Descriptor* type = message.GetDescriptor();
  const FieldDescriptor* field = type->field(static_cast<int>(rng.Below(type->field_count())));
  const int size = field->is_repeated() ? fields->FieldSize(message, field) : 0;
  if (rng.Below(8) == 0) {
    fields->ClearField(&message, field);
  } else if (size > 0 && field->message_type() != nullptr && rng.Below(4) > 0) {
    Mutate(*fields->MutableRepeatedMessage(&message, field, static_cast<int>(rng.Below(size))),
           rng);
  } else {
    if (size > 0 && rng.Below(2) == 0) fields->RemoveLast(&message, field);
    Put(message, field, rng);
  }
}

}  // namespace empower
