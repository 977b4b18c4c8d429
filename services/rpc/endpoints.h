#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace empower {

// The largest gRPC message, in both directions.
inline constexpr int kMaxMessageBytes = 64 << 20;
// What that leaves for a policy or a batch.
inline constexpr int kMaxPayloadBytes = kMaxMessageBytes - 1024;

// Where a service listens, as HOST:PORT, and how. Port 0 picks a free one.
struct Endpoints {
  std::string grpc = "127.0.0.1:0";
  std::string metrics = "127.0.0.1:0";
  // A secrets folder, for TLS and tokens both ways. Without one, only loopback is allowed.
  std::string secrets;
  // How long to go on answering after a training has finished or diverged.
  int64_t linger_seconds = 0;
  // Called with the addresses that were bound.
  std::function<void(const Endpoints&)> on_listening = [](const Endpoints&) {};
};

}  // namespace empower
