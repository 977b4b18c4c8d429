#include "lib/data/npz.h"

#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>
#include <zip.h>

namespace empower {
namespace {

// Deflate cannot shrink data further than this, so a larger declared size is false.
constexpr uint64_t kMaxCompressionRatio = 1032;

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

absl::StatusOr<Archive> OpenZip(const fs::path& path, int flags) {
  int code = 0;
  Archive archive(zip_open(path.c_str(), flags, &code), zip_discard);
  if (archive != nullptr) return archive;
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const absl::Status status(
      code == ZIP_ER_NOENT ? absl::StatusCode::kNotFound : absl::StatusCode::kInvalidArgument,
      absl::StrCat("cannot open ", path.string(),
                   " as an .npz archive: ", zip_error_strerror(&error)));
  zip_error_fini(&error);
  return status;
}

// One file of an archive, which it keeps open.
struct Entry {
  std::shared_ptr<zip_t> archive;
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file;
  int64_t bytes_left;

  absl::Status Read(std::span<char> buffer) {
    bytes_left -= std::ssize(buffer);
    // libzip compares the checksum only when a read goes past the end.
    char past_end = 0;
    if (zip_fread(file.get(), buffer.data(), buffer.size()) == std::ssize(buffer) &&
        (bytes_left > 0 || zip_fread(file.get(), &past_end, 1) == 0)) {
      return absl::OkStatus();
    }
    const bool reported = zip_error_code_zip(zip_file_get_error(file.get())) != ZIP_ER_OK;
    return absl::DataLossError(absl::StrCat(
        "the archive is damaged: ", reported ? zip_file_strerror(file.get()) : "wrong length"));
  }
};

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

absl::StatusOr<NpyReader> NpzArchive::OpenArray(std::string_view key) const {
  zip_stat_t info;
  if (zip_stat(archive_.get(), absl::StrCat(key, ".npy").c_str(), 0, &info) != 0) {
    return absl::NotFoundError(absl::StrCat(path_.string(), " has no array '", key,
                                            "'; it has: ", absl::StrJoin(Keys(), ", ")));
  }
  const std::string name = absl::StrCat(path_.string(), ": ", key);
  if (info.size / kMaxCompressionRatio > std::min(info.comp_size, fs::file_size(path_))) {
    return absl::DataLossError(
        absl::StrCat(name, ": the archive claims ", info.size, " bytes, more than it can hold"));
  }
  const auto size = static_cast<int64_t>(info.size);
  auto entry = std::make_shared<Entry>(
      Entry{.archive = archive_,
            .file = {zip_fopen_index(archive_.get(), info.index, 0), zip_fclose},
            .bytes_left = size});
  if (entry->file == nullptr) return Invalid(name, ": ", zip_strerror(archive_.get()));
  return NpyReader::Open(
      {.size = size, .read = [entry](std::span<char> buffer) { return entry->Read(buffer); }},
      name);
}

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

}  // namespace empower
