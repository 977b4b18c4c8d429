#include "app/runs/process.h"

#include <absl/base/no_destructor.h>
#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <absl/time/clock.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "lib/base/threads.h"

namespace empower {

const std::string& OwnProgram() {
  static const absl::NoDestructor<std::string> kPath(fs::read_symlink("/proc/self/exe"));
  return *kPath;
}

std::string CauseOfDeath(int exit_status, const fs::path& log) {
  if (exit_status == 127) return "the program could not be started";
  if (!IsError(exit_status)) return absl::StrCat("it died of signal ", exit_status - 128);
  if (exit_status == kUnwrittenError)
    return "it could not write its error; the disk is probably full";
  const std::string whole = ReadFile(log).value_or("");
  const std::string_view text = absl::StripTrailingAsciiWhitespace(whole);
  return std::string(absl::StripPrefix(text.substr(text.rfind('\n') + 1), "error: "));
}

absl::StatusOr<std::unique_ptr<Process>> Process::Start(const std::vector<std::string>& command,
                                                        const fs::path& log) {
  ASSIGN_OR_RETURN(const Descriptor errors, OpenFile(log, O_WRONLY | O_CREAT | O_APPEND));
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "cannot make a pipe");
  Descriptor reading(ends[0]);
  const Descriptor writing(ends[1]);
  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = const_cast<char*>(command[i].c_str());

  const pid_t parent = getpid();
  const pid_t id = fork();
  if (id < 0) return absl::ErrnoToStatus(errno, "cannot start a process");
  if (id == 0) {
    // Only async-signal-safe calls from here. The parent may have died before the prctl.
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
        dup2(writing.get(), STDOUT_FILENO) >= 0 && dup2(errors.get(), STDERR_FILENO) >= 0) {
      execv(arguments[0], arguments.data());
    }
    _exit(127);
  }
  return std::unique_ptr<Process>(new Process(id, std::move(reading)));
}

Process::~Process() {
  Stop();
  if (Wait(kill_at_ - absl::Now()).has_value()) return;
  Signal(SIGKILL);
  Wait(absl::InfiniteDuration());
}

absl::StatusOr<std::string> Process::ReadLine(const std::stop_token& stop) {
  std::string line;
  while (true) {
    RETURN_IF_ERROR(CheckNotStopped(stop));
    pollfd readable{.fd = output_.get(), .events = POLLIN};
    if (poll(&readable, 1, /*timeout=*/100) <= 0) continue;
    char letter = 0;
    if (read(output_.get(), &letter, 1) != 1) return absl::OutOfRangeError("its output has ended");
    if (letter == '\n') return line;
    line.push_back(letter);
  }
}

void Process::Signal(int signal) {
  if (!Wait(absl::ZeroDuration()).has_value()) kill(id_, signal);
}

void Process::Stop() {
  kill_at_ = std::min(kill_at_, absl::Now() + absl::Seconds(8));
  Signal(SIGTERM);
  Signal(SIGCONT);
}

std::optional<int> Process::Wait(absl::Duration patience) {
  const absl::Time deadline = absl::Now() + patience;
  while (!exit_status_.has_value()) {
    int status = 0;
    if (waitpid(id_, &status, WNOHANG) != 0) {
      exit_status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    } else if (absl::Now() >= deadline) {
      break;
    } else {
      absl::SleepFor(absl::Milliseconds(10));
    }
  }
  return exit_status_;
}

}  // namespace empower
