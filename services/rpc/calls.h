#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/sync_stream.h>

#include <map>
#include <string>

#include "lib/base/status.h"
#include "proto/bounded_codec.h"
#include "services/rpc/metrics.h"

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

// Runs the methods of one service, and counts and times them. An `answer` may throw. Thread-safe.
class Calls {
 public:
  // `service` is the full name from the .proto file. `metrics` must outlive this object.
  Calls(const std::string& service, Metrics& metrics);

  grpc::Status Unary(const std::string& method, absl::FunctionRef<absl::Status()> answer);
  grpc::Status Streaming(const std::string& method, grpc::ServerContext& context,
                         absl::FunctionRef<absl::Status()> answer);
  // For use within Streaming. False once the caller has gone or finished.
  template <typename Stream, typename Request>
  absl::StatusOr<bool> Read(grpc::ServerContext& context, Stream& stream, Request& request) {
    request.Clear();
    streams_.SetIdle(context, true);
    const bool has_read = stream.Read(&request);
    streams_.SetIdle(context, false);
    if (!has_read) RETURN_IF_ERROR(BoundedCodec::RefusalIn(request));
    return has_read;
  }
  // A stream that answers each request with one response, until the caller leaves or an answer
  // fails.
  template <typename Response, typename Request>
  grpc::Status AnswerEach(const std::string& method, grpc::ServerContext& context,
                          grpc::ServerReaderWriter<Response, Request>& stream, const auto& answer) {
    return Streaming(method, context, [&]() -> absl::Status {
      for (Request request;;) {
        ASSIGN_OR_RETURN(const bool has_read, Read(context, stream, request));
        if (!has_read) return absl::OkStatus();
        Response response;
        RETURN_IF_ERROR(answer(request, response));
        if (!stream.Write(response)) return absl::OkStatus();
      }
    });
  }

  const std::string& service() const { return service_; }
  Metrics& metrics() const { return metrics_; }

 private:
  struct UnarySeries {
    prometheus::Counter& successes;
    prometheus::Histogram& durations;
  };

  std::string PathOf(const std::string& method) const { return "/" + service_ + "/" + method; }
  prometheus::Counter& Finished(const std::string& method, absl::StatusCode code);

  std::string service_;
  Metrics& metrics_;
  std::map<std::string, UnarySeries> unary_;  // By method.
  OpenStreams streams_;
};

}  // namespace empower
