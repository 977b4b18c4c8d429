#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/estimator/model.h"
#include "lib/base/json.h"

namespace empower {

// What Python asks for. An array in `request` is {type, shape, address, bytes}, and is only
// borrowed.
struct NativeCall {
  Json request;
  const Model* model = nullptr;
  std::stop_token stop;

  std::vector<std::string> replies;  // Text or bytes.
  std::optional<Model> made;
};

// calls.cc lists the methods, with their requests and replies.
absl::Status Answer(const std::string& method, NativeCall& call);

}  // namespace empower
