#include "lib/logs/npz.h"

#include <absl/strings/strip.h>
#include <zip.h>

#include <algorithm>

#include "lib/logs/npy.h"

namespace empower {
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

absl::StatusOr<Archive> OpenZip(const fs::path& path, int flags) {
  int code = 0;
  Archive archive(zip_open(path.c_str(), flags, &code), zip_discard);
  if (archive != nullptr) return archive;
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  absl::Status status(
      code == ZIP_ER_NOENT ? absl::StatusCode::kNotFound : absl::StatusCode::kInvalidArgument,
      absl::StrCat("cannot open ", path.string(),
                   " as an .npz archive: ", zip_error_strerror(&error)));
  zip_error_fini(&error);
  return status;
}

// One file of an archive, which it keeps open. Compressed data can only be read front to back, so
// each place from which reading may go on has a cursor of its own.
class Entry {
 public:
  Entry(std::shared_ptr<zip_t> archive, const zip_stat_t& info)
      : archive_(std::move(archive)), index_(info.index), size_(static_cast<int64_t>(info.size)) {}

  absl::Status Read(int64_t offset, std::span<char> buffer) {
    auto waiting = cursors_.extract(offset);
    Cursor cursor = waiting.empty() ? Cursor(zip_fopen_index(archive_.get(), index_, 0), zip_fclose)
                                    : std::move(waiting.mapped());
    if (cursor == nullptr) return Invalid(zip_strerror(archive_.get()));
    zip_file_t* file = cursor.get();
    const int64_t end = offset + std::ssize(buffer);
    // libzip compares the checksum only when a read goes past the end.
    char past_end = 0;
    if ((!waiting.empty() || Skip(file, offset)) &&
        zip_fread(file, buffer.data(), buffer.size()) == std::ssize(buffer) &&
        (end < size_ || zip_fread(file, &past_end, 1) == 0)) {
      cursors_.insert_or_assign(end, std::move(cursor));
      return absl::OkStatus();
    }
    const bool reported = zip_error_code_zip(zip_file_get_error(file)) != ZIP_ER_OK;
    return absl::DataLossError(absl::StrCat("the archive is damaged: ",
                                            reported ? zip_file_strerror(file) : "wrong length"));
  }

 private:
  using Cursor = std::unique_ptr<zip_file_t, decltype(&zip_fclose)>;

  // By reading, so that the checksum covers what is passed over.
  static bool Skip(zip_file_t* file, int64_t bytes) {
    std::vector<char> block(std::min<int64_t>(bytes, 1 << 16));
    for (; bytes > 0; bytes -= std::ssize(block)) {
      const int64_t length = std::min(bytes, std::ssize(block));
      if (zip_fread(file, block.data(), length) != length) return false;
    }
    return true;
  }

  std::shared_ptr<zip_t> archive_;
  zip_uint64_t index_;
  int64_t size_;
  std::map<int64_t, Cursor> cursors_;  // By offset.
};

// A compressed archive of .npy files by key, whole or not at all. Equal input gives equal bytes.
absl::Status WriteNpz(const fs::path& path, const std::map<std::string, std::string>& arrays,
                      std::string_view comment) {
  constexpr zip_uint16_t kFirstDosDate = (1 << 5) | 1;  // 1 January 1980.
  constexpr zip_uint32_t kFastestLevel = 1;             // Floats gain little from more effort.
  return PublishFile(path, [&](const fs::path& aside) -> absl::Status {
    ASSIGN_OR_RETURN(Archive archive, OpenZip(aside, ZIP_CREATE | ZIP_TRUNCATE));
    zip_t* out = archive.get();
    bool ok = zip_set_archive_comment(out, comment.data(), comment.size()) == 0;
    for (const auto& [key, bytes] : arrays) {
      zip_source_t* source = zip_source_buffer(out, bytes.data(), bytes.size(), 0);
      const zip_int64_t index = zip_file_add(out, (key + ".npy").c_str(), source, 0);
      if (index < 0) zip_source_free(source);
      ok = ok && index >= 0 &&
           zip_set_file_compression(out, index, ZIP_CM_DEFLATE, kFastestLevel) == 0 &&
           zip_file_set_dostime(out, index, 0, kFirstDosDate, 0) == 0;
    }
    if (!ok || zip_close(out) != 0) {
      return absl::DataLossError(
          absl::StrCat("cannot write ", path.string(), ": ", zip_strerror(out)));
    }
    [[maybe_unused]] const zip_t* freed_by_close = archive.release();
    return absl::OkStatus();
  });
}

}  // namespace

absl::StatusOr<NpzArchive> NpzArchive::Open(const fs::path& path) {
  NpzArchive npz;
  npz.path_ = path;
  ASSIGN_OR_RETURN(npz.archive_, OpenZip(path, ZIP_RDONLY));
  return npz;
}

std::vector<std::string> NpzArchive::Keys() const {
  std::vector<std::string> keys;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive_.get(), 0); ++i) {
    const char* name = zip_get_name(archive_.get(), i, 0);
    if (name != nullptr) keys.emplace_back(absl::StripSuffix(name, ".npy"));
  }
  return keys;
}

std::string NpzArchive::Comment() const {
  const char* comment = zip_get_archive_comment(archive_.get(), nullptr, 0);
  return comment != nullptr ? comment : "";
}

absl::StatusOr<ArrayReader> NpzArchive::OpenArray(const std::string& key) const {
  const std::string name = absl::StrCat(path_.string(), ": ", key);
  zip_stat_t info;
  if (zip_stat(archive_.get(), (key + ".npy").c_str(), 0, &info) != 0) {
    return Invalid(name, ": not a NumPy .npy array");
  }
  if (info.size / kMaxCompressionRatio > std::min(info.comp_size, fs::file_size(path_))) {
    return absl::DataLossError(
        absl::StrCat(name, ": the archive claims ", info.size, " bytes, more than it can hold"));
  }
  return OpenNpy({.size = static_cast<int64_t>(info.size),
                  .read = std::bind_front(&Entry::Read, std::make_shared<Entry>(archive_, info))},
                 name);
}

absl::Status SaveDataset(const Dataset& dataset, const fs::path& path, std::string_view comment) {
  std::string terminals(dataset.observations.rows(), '\0');
  for (const int64_t end : dataset.episode_ends) terminals[end - 1] = 1;
  std::map<std::string, std::string> arrays;
  arrays["observations"] = EncodeNpy(dataset.observations);
  arrays["actions"] = EncodeNpy(dataset.actions);
  arrays["terminals"] = NpyHeader("|b1", {std::ssize(terminals)}) + terminals;
  if (dataset.qpos.rows() > 0) arrays["qpos"] = EncodeNpy(dataset.qpos);
  if (dataset.qvel.rows() > 0) arrays["qvel"] = EncodeNpy(dataset.qvel);
  return WriteNpz(path, arrays, comment);
}

}  // namespace empower
