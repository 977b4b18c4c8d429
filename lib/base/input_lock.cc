#include "lib/base/input_lock.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

namespace empower {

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
