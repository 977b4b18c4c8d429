#pragma once

#include <absl/time/time.h>
#include <sys/types.h>

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "lib/base/files.h"
#include "lib/base/status.h"

namespace empower {

// The path of this program when it was first asked for, which a rebuild does not change.
const std::string& OwnProgram();

// The exit status after an error that could not be written to stderr.
inline constexpr int kUnwrittenError = 74;

// Whether an exit status is the program's own report of a failure.
inline bool IsError(int exit_status) { return exit_status > 0 && exit_status <= 128; }

// Why an `empower` process with this log failed.
std::string CauseOfDeath(int exit_status, const fs::path& log);

// A child process. It is killed, frozen or not, if the thread that started it dies, and
// destruction stops and reaps it. Not thread-safe.
class Process {
 public:
  // `command` starts with the program's path. Its stderr is appended to `log`.
  static absl::StatusOr<std::unique_ptr<Process>> Start(const std::vector<std::string>& command,
                                                        const fs::path& log);

  Process(const Process&) = delete;
  ~Process();

  // The next line of its stdout; OUT_OF_RANGE at the end of that.
  absl::StatusOr<std::string> ReadLine(const std::stop_token& stop);
  void Signal(int signal);
  // Asks it to end, waking it if it is frozen. Destruction kills it eight seconds after that.
  void Stop();
  // Its exit status, or 128 plus the signal that ended it, if it ends in time.
  std::optional<int> Wait(absl::Duration patience);

  pid_t id() const { return id_; }

 private:
  Process(pid_t id, Descriptor output) : id_(id), output_(std::move(output)) {}

  pid_t id_;
  Descriptor output_;
  std::optional<int> exit_status_;
  absl::Time kill_at_ = absl::InfiniteFuture();
};

}  // namespace empower
