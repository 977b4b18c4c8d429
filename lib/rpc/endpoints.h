#pragma once

#include <functional>
#include <string>

namespace empower {

// The largest gRPC message, in both directions.
inline constexpr int kMaxMessageBytes = 64 << 20;

// Where a service listens, as HOST:PORT. Port 0 picks a free one.
struct Endpoints {
  std::string grpc = "127.0.0.1:0";
  std::string metrics = "127.0.0.1:0";
  // Called with the addresses that were bound.
  std::function<void(const Endpoints&)> on_listening = [](const Endpoints&) {};
};

}  // namespace empower
