#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "lib/base/status.h"

namespace empower {

namespace fs = std::filesystem;

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd_; }

 private:
  int fd_;
};

// open(2), with an error that names the path. Child processes do not inherit the descriptor.
absl::StatusOr<Descriptor> OpenFile(const fs::path& path, int flags, int mode = 0666);

// INVALID_ARGUMENT for a file of more than `max_bytes`.
absl::StatusOr<std::string> ReadFile(const fs::path& path, int64_t max_bytes = int64_t{1} << 32);

absl::Status CreateFolder(const fs::path& folder);

// Has `write` make a file beside `path`, syncs it and renames it into place, so that `path` holds
// the old contents or the new, even after a power cut. Creates missing folders.
absl::Status PublishFile(const fs::path& path,
                         const std::function<absl::Status(const fs::path&)>& write);

// PublishFile for contents that are already in memory.
absl::Status WriteFile(const fs::path& path, std::string_view contents, int mode = 0666);

// Removes what killed writers of `path` left beside it. Nothing else may be writing `path`.
void RemoveLeftovers(const fs::path& path);

// Keeps other processes from writing the same output while it lives. Taking it early also shows
// that the output's folder can be written before any work is done.
class OutputLock {
 public:
  // FAILED_PRECONDITION if another process holds it. Removes the output's leftovers.
  static absl::StatusOr<OutputLock> Take(const fs::path& output);

  OutputLock(OutputLock&&) = default;
  ~OutputLock();

 private:
  OutputLock(fs::path path, Descriptor file) : path_(std::move(path)), file_(std::move(file)) {}

  fs::path path_;
  Descriptor file_;
};

// Marks a file as needed for as long as the result lives. Any number of processes may do so.
absl::StatusOr<Descriptor> LockInput(const fs::path& path);

// FAILED_PRECONDITION if a process has marked `path` so.
absl::Status CheckNotAnInput(const fs::path& path);

}  // namespace empower
