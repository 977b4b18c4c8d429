#include "lib/base/files.h"

#include <fcntl.h>
#include <re2/re2.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace empower {
namespace {

absl::Status LastError(std::string_view action, const fs::path& path) {
  const int code = errno;
  return absl::ErrnoToStatus(code, absl::StrCat("cannot ", action, " ", path.string()));
}

absl::Status Sync(const fs::path& path) {
  ASSIGN_OR_RETURN(const Descriptor file, OpenFile(path, O_RDONLY));
  return fsync(file.get()) == 0 ? absl::OkStatus() : LastError("write", path);
}

fs::path FolderOf(const fs::path& path) { return fs::absolute(path).parent_path(); }

}  // namespace

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

absl::StatusOr<Descriptor> OpenFile(const fs::path& path, int flags, int mode) {
  Descriptor file(open(path.c_str(), flags | O_CLOEXEC, mode));
  if (file.get() < 0) return LastError("open", path);
  return file;
}

absl::StatusOr<std::string> ReadFile(const fs::path& path, int64_t max_bytes) {
  ASSIGN_OR_RETURN(const Descriptor file, OpenFile(path, O_RDONLY));
  struct stat info{};
  if (fstat(file.get(), &info) != 0) return LastError("read", path);
  std::string contents;
  std::array<char, 1 << 16> block{};
  // A pipe has no size until it has been read.
  while (std::max<int64_t>(info.st_size, std::ssize(contents)) <= max_bytes) {
    const ssize_t count = read(file.get(), block.data(), block.size());
    if (count < 0) return LastError("read", path);
    if (count == 0) return contents;
    contents.reserve(info.st_size);
    contents.append(block.data(), count);
  }
  return Invalid(path.string(), " is over the limit of ", max_bytes, " bytes");
}

absl::Status CreateFolder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  return absl::ErrnoToStatus(error.value(), absl::StrCat("cannot create ", folder.string()));
}

absl::Status PublishFile(const fs::path& path,
                         const std::function<absl::Status(const fs::path&)>& write) {
  // The rename would replace a device such as /dev/null instead of writing to it.
  if (fs::exists(path) && !fs::is_regular_file(path)) {
    return Invalid("cannot write ", path.string(), ": it is not a regular file");
  }
  RETURN_IF_ERROR(CreateFolder(FolderOf(path)));
  const fs::path aside = absl::StrCat(path.string(), ".", getpid(), ".tmp");
  absl::Status status = write(aside);
  if (status.ok() && fs::exists(path)) {  // What its owner kept from others stays so.
    std::error_code ignored;
    fs::permissions(aside, ~fs::status(path).permissions(), fs::perm_options::remove, ignored);
  }
  if (status.ok()) status = Sync(aside);
  if (status.ok() && rename(aside.c_str(), path.c_str()) != 0) status = LastError("write", path);
  if (!status.ok()) {
    unlink(aside.c_str());
    return status;
  }
  return Sync(FolderOf(path));
}

absl::Status WriteFile(const fs::path& path, std::string_view contents, int mode) {
  return PublishFile(path, [&](const fs::path& aside) -> absl::Status {
    mode &= std::to_underlying(fs::status(path).permissions());  // All, if it is absent.
    ASSIGN_OR_RETURN(const Descriptor file, OpenFile(aside, O_WRONLY | O_CREAT | O_TRUNC, mode));
    while (!contents.empty()) {
      const ssize_t count = write(file.get(), contents.data(), contents.size());
      if (count < 0) return LastError("write", path);
      contents.remove_prefix(count);
    }
    return absl::OkStatus();
  });
}

void RemoveLeftovers(const fs::path& path) {
  // libzip adds a suffix of its own.
  const RE2 aside(RE2::QuoteMeta(path.filename().string()) + R"(\.\d+\.tmp(\.\w+)*)", RE2::Latin1);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(FolderOf(path), ignored)) {
    if (RE2::FullMatch(entry.path().filename().string(), aside)) fs::remove(entry, ignored);
  }
}

absl::StatusOr<OutputLock> OutputLock::Take(const fs::path& output) {
  RETURN_IF_ERROR(CreateFolder(FolderOf(output)));
  const fs::path path = output.string() + ".lock";
  while (true) {
    ASSIGN_OR_RETURN(Descriptor file, OpenFile(path, O_RDWR | O_CREAT));
    if (flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
      return errno == EWOULDBLOCK ? Refused("another process is writing ", output.string())
                                  : LastError("lock", path);
    }
    // A holder that finished after our open has removed this file: lock the next one.
    struct stat info{};
    if (fstat(file.get(), &info) != 0) return LastError("lock", path);
    if (info.st_nlink == 0) continue;
    RemoveLeftovers(output);
    return OutputLock(path, std::move(file));
  }
}

OutputLock::~OutputLock() {
  if (file_.get() >= 0) unlink(path_.c_str());
}

absl::StatusOr<Descriptor> LockInput(const fs::path& path) {
  ASSIGN_OR_RETURN(Descriptor file, OpenFile(path, O_RDONLY));
  flock(file.get(), LOCK_SH);  // A file system without locks is no reason to refuse an input.
  return file;
}

absl::Status CheckNotAnInput(const fs::path& path) {
  const absl::StatusOr<Descriptor> file = OpenFile(path, O_RDONLY | O_NONBLOCK);
  if (file.ok() && flock(file->get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return Refused(path.string(), " is in use by a run. Choose another --out");
  return absl::OkStatus();
}

}  // namespace empower
