#pragma once

#include <utility>

#include "lib/base/files.h"
#include "lib/base/status.h"
#include "lib/data/tensor_file.h"

namespace empower {

// A file that is saved again and again, with the one before it kept as "<path>.previous". The
// caller holds the output's lock.
class Checkpoint {
 public:
  Checkpoint(fs::path path, FileFormat format) : path_(std::move(path)), format_(format) {}

  bool Exists() const { return fs::exists(path_) || fs::exists(previous()); }
  // The newest that is whole. A damaged one is moved to "<path>.damaged" and the one before takes
  // its place; if that is no better, nothing changes and the newest one's error is returned.
  absl::StatusOr<TensorFile> Load() const;
  // After an error, or the death of the process, Load gives this file or the last one. It gets no
  // more permissions than `like` has, if that exists, or else than the last one had.
  absl::Status Save(const TensorFile& file, const fs::path& like = {}) const;
  void Remove() const;

  const fs::path& path() const { return path_; }
  fs::path previous() const { return path_.string() + ".previous"; }

 private:
  fs::path next() const { return path_.string() + ".next"; }

  fs::path path_;
  FileFormat format_;
};

// FAILED_PRECONDITION unless `path` is absent, empty, or a file of this format, damaged or not.
absl::Status CheckReplaceable(const fs::path& path, const FileFormat& format);

}  // namespace empower
