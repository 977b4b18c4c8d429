#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace indicators {
class ProgressBar;
}

namespace empower {

// While it lives, it takes the place of stderr for its thread's Tell, and for each Progress that
// the thread makes. A total of 0 marks a Tell. The function must be thread-safe.
class Listener {
 public:
  using Function = std::function<void(const std::string& label, int64_t done, int64_t total,
                                      const std::string& note)>;

  explicit Listener(Function function);
  Listener(const Listener&) = delete;
  ~Listener();

 private:
  Function before_;
};

// A line for the user, on stderr.
void Tell(const std::string& line);

// Shows progress and time remaining on stderr: a bar on a terminal, otherwise a line now and then.
// Thread-safe.
class Progress {
 public:
  // `done` is the work that an earlier process did; it does not count towards the rate.
  Progress(std::string label, int64_t total, int64_t done = 0);
  ~Progress();

  void Update(int64_t done, std::string_view note = "");
  // Counts one more unit as done.
  void Tick();

 private:
  void Show(std::string_view note) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);

  const Listener::Function listener_;
  const std::string label_;
  const int64_t total_;
  const int64_t first_;
  const absl::Time start_;

  absl::Mutex mu_;
  int64_t done_ ABSL_GUARDED_BY(mu_);
  absl::Time shown_at_ ABSL_GUARDED_BY(mu_);
  std::unique_ptr<indicators::ProgressBar> bar_ ABSL_GUARDED_BY(mu_);  // Null without a terminal.
};

}  // namespace empower
