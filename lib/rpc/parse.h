#pragma once

#include <google/protobuf/message.h>

#include <string_view>

#include "lib/base/status.h"

namespace empower {

// Parses a message from a caller, in memory of the order of its length. Protobuf's parser alone
// would turn 64 MiB of empty submessages into gigabytes.
absl::Status ParseBounded(std::string_view bytes, google::protobuf::Message& message);

}  // namespace empower
