#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/container/flat_hash_map.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>
#include <grpcpp/server_context.h>

namespace empower {

// Each call in progress has a thread. Beyond this many, calls are RESOURCE_EXHAUSTED.
inline constexpr int kMaxCalls = 2048;

// Keeps streams to half of those threads, so that idle ones never shut out other calls.
// Thread-safe.
class OpenStreams {
 public:
  // If there is no room, cancels the stream whose caller has been silent for longest, or returns
  // false if none has been for a second. After true, call Close before `call` ends.
  bool Open(grpc::ServerContext& call);
  void Close(grpc::ServerContext& call);
  // Says whether the stream is waiting for its caller.
  void SetIdle(grpc::ServerContext& call, bool idle);

 private:
  absl::Mutex mu_;
  // In the infinite future while a stream is busy.
  absl::flat_hash_map<grpc::ServerContext*, absl::Time> idle_since_ ABSL_GUARDED_BY(mu_);
};

}  // namespace empower
