#include "lib/data/checkpoint.h"

#include <absl/log/absl_log.h>

namespace empower {

absl::StatusOr<TensorFile> Checkpoint::Load() const {
  absl::StatusOr<TensorFile> newest = TensorFile::Load(path_, format_);
  // A file that merely cannot be read just now is not damaged.
  const absl::Status& status = newest.status();
  if (!absl::IsDataLoss(status) && !absl::IsInvalidArgument(status) && !absl::IsNotFound(status))
    return newest;
  absl::StatusOr<TensorFile> older = TensorFile::Load(previous(), format_);
  if (!older.ok()) return newest;
  ABSL_LOG(ERROR) << newest.status().message() << "; going on from the checkpoint before it";
  if (fs::exists(path_)) fs::rename(path_, path_.string() + ".damaged");
  fs::rename(previous(), path_);
  return older;
}

absl::Status Checkpoint::Save(const TensorFile& file, const fs::path& like) const {
  RemoveLeftovers(next());
  const fs::file_status pattern = fs::status(fs::exists(like) ? like : path_);
  const int mode = std::to_underlying(pattern.permissions()) & 0666;  // All, if absent.
  RETURN_IF_ERROR(WriteFile(next(), file.Encode(format_), mode));
  if (fs::exists(path_)) fs::rename(path_, previous());
  fs::rename(next(), path_);
  return absl::OkStatus();
}

void Checkpoint::Remove() const {
  RemoveLeftovers(next());
  for (const fs::path& path : {next(), previous(), path_}) fs::remove(path);
}

absl::Status CheckReplaceable(const fs::path& path, const FileFormat& format) {
  if (!fs::is_regular_file(path) || fs::is_empty(path)) return absl::OkStatus();
  const absl::Status status = TensorFile::Load(path, format).status();
  if (!absl::IsInvalidArgument(status)) return absl::OkStatus();
  return Refused(status.message(), "; choose another --out");
}

}  // namespace empower
