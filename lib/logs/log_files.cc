#include "lib/logs/log_files.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <glob.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <optional>
#include <set>
#include <string_view>

#include "lib/base/json.h"
#include "lib/logs/array_parts.h"
#include "lib/logs/ogbench_files.h"

namespace empower {
namespace {

using Format = LogFile::Format;
using namespace std::string_view_literals;

constexpr const char* kConvert = "save its table as CSV or Parquet, or its arrays with numpy.savez";
constexpr const char* kUnpack = "unpack it first";

struct Signature {
  const char* name;
  std::string_view first_bytes;  // Empty if they do not tell.
  const char* extensions;        // A pattern.
  const char* advice;
  bool is_read = false;  // Under those extensions.
};

constexpr std::array<Signature, 14> kSignatures = {{
    {"HDF5", "\x89HDF", "h5|hdf5?", "rename it to .h5", true},
    {"one NumPy array", "\x93NUMPY", "npy", "rename it to .npy", true},
    {"compressed with gzip", "\x1f\x8b", "t?gz", kUnpack},
    {"compressed with bzip2", "", "bz2", kUnpack},
    {"compressed with xz", "\xfd\x37zXZ", "xz", kUnpack},
    {"compressed with Zstandard", "\x28\xb5\x2f\xfd", "zstd?", kUnpack},
    {"Parquet", "PAR1\x15", "parquet|pq", "rename it to .parquet", true},
    {"Arrow", "ARROW1\0"sv, "arrows?|feather|ipc", "rename it to .arrow", true},
    {"a Python pickle", "\x80\x04", "pkl|pickle", kConvert},
    {"a PyTorch file", "", "pth?", kConvert},
    {"a spreadsheet", "", "xlsx?|ods", kConvert},
    {"a MATLAB file", "MATLAB 5.0", "mat", kConvert},
    {"JSON", "", "jsonl?|ndjson", kConvert},
    {"a TFRecord", "", "tfrecords?(-.*)?", kConvert},
}};

std::string ExtensionOf(const fs::path& path) {
  return absl::AsciiStrToLower(path.extension().string());
}

// An error if a file's first bytes or extension show a format that is not read, or not under that
// extension.
absl::Status CheckNoOtherFormat(const fs::path& path) {
  if (!fs::exists(path)) return absl::OkStatus();
  std::string start(16, ' ');
  // A pipe would lose what is read here.
  if (fs::is_regular_file(path)) std::ifstream(path, std::ios::binary).read(start.data(), 16);
  const std::string extension = ExtensionOf(path);
  for (const Signature& format : kSignatures) {
    const bool named = RE2::FullMatch(extension, absl::StrCat(R"(\.()", format.extensions, ")"));
    const bool holds = !format.first_bytes.empty() && start.starts_with(format.first_bytes);
    if (format.is_read ? holds && !named : holds || named)
      return Invalid(path.string(), " is ", format.name, "; ", format.advice);
  }
  return absl::OkStatus();
}

std::optional<Format> FormatOf(const fs::path& path) {
  static const std::map<std::string, Format> kFormats = {
      {".csv", Format::kCsv},       {".tsv", Format::kCsv},       {".txt", Format::kCsv},
      {".parquet", Format::kArrow}, {".pq", Format::kArrow},      {".arrow", Format::kArrow},
      {".arrows", Format::kArrow},  {".feather", Format::kArrow}, {".ipc", Format::kArrow},
      {".npy", Format::kNpy},       {".npz", Format::kNpz},       {".h5", Format::kHdf5},
      {".hdf5", Format::kHdf5},     {".hdf", Format::kHdf5}};
  const auto found = kFormats.find(ExtensionOf(path));
  return found == kFormats.end() ? std::nullopt : std::optional(found->second);
}

// The logs in and below a folder. Notes in .txt and what tools hide are passed over.
absl::StatusOr<std::vector<LogFile>> FilesIn(const fs::path& folder) {
  std::vector<std::string> paths;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || name.starts_with('_')) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory() && FormatOf(name).has_value() &&
               ExtensionOf(name) != ".txt") {
      paths.push_back(entry->path());
    }
  }
  if (paths.empty())
    return Invalid(folder.string(),
                   " is a folder with no .csv, .parquet, .arrow, .npz or .hdf5 file");
  SortNaturally(paths);
  std::vector<LogFile> files;
  for (const std::string& path : paths) {
    RETURN_IF_ERROR(CheckNoOtherFormat(path));
    files.push_back({.path = path, .format = FormatOf(path).value_or(Format::kNpz)});
    if (files.back().format != files[0].format) {
      return Invalid(folder.string(), " has files of several formats, such as ", paths[0], " and ",
                     path, "; name those to read, or give a pattern");
    }
  }
  return files;
}

absl::StatusOr<std::vector<LogFile>> LeRobotFiles(const fs::path& folder) {
  ASSIGN_OR_RETURN(const Json info, ReadJson(folder / "meta/info.json"));
  if (!fs::is_directory(folder / "data"))
    return Invalid(folder.string(), " is a LeRobot dataset without its folder data");
  ASSIGN_OR_RETURN(std::vector<LogFile> files, FilesIn(folder / "data"));
  const Json features = info.contains("features") ? info["features"] : Json();
  for (const auto& [name, feature] : features.items()) {
    if (feature.contains("dtype") && feature["dtype"] == "video") files[0].videos.push_back(name);
  }
  return files;
}

absl::StatusOr<std::vector<LogFile>> FilesOfFolder(const fs::path& folder) {
  for (const fs::path& data : {folder / "data", folder}) {
    if (fs::exists(data / "main_data.hdf5"))
      return std::vector<LogFile>{{.path = data / "main_data.hdf5", .format = Format::kHdf5}};
    const Json minari = ReadJson(data / "metadata.json").value_or(Json());
    if (minari.contains("data_format") && minari["data_format"] != "hdf5")
      return std::vector<LogFile>{{.path = data / "", .format = Format::kMinariTables}};
  }
  return fs::exists(folder / "meta/info.json") ? LeRobotFiles(folder) : FilesIn(folder);
}

absl::StatusOr<std::vector<std::string>> PathsOf(const std::string& source,
                                                 const std::stop_token& stop) {
  if (fs::exists(source)) return std::vector{source};
  if (IsOgbenchName(source)) {
    ASSIGN_OR_RETURN(const fs::path path, FetchOgbenchFile(source, stop));
    return std::vector{path.string()};
  }
  glob_t found{};
  const absl::Cleanup free_found = [&] { globfree(&found); };
  // A plain name that is missing is reported by its reader.
  if (glob(source.c_str(), GLOB_TILDE | GLOB_NOMAGIC, nullptr, &found) != 0)
    return absl::NotFoundError("no file matches " + source);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  SortNaturally(paths);
  return paths;
}

}  // namespace

std::string NameOf(const Sources& sources) {
  if (sources.size() > 1) return absl::StrCat(sources[0], " and ", sources.size() - 1, " more");
  return sources.empty() ? "the data" : sources[0];
}

absl::StatusOr<std::vector<LogFile>> FindLogFiles(const Sources& sources,
                                                  const std::stop_token& stop) {
  std::vector<LogFile> files;
  for (const std::string& source : sources) {
    ASSIGN_OR_RETURN(const std::vector<std::string> paths, PathsOf(source, stop));
    for (const std::string& path : paths) {
      if (fs::is_directory(path)) {
        ASSIGN_OR_RETURN(const std::vector<LogFile> inside, FilesOfFolder(path));
        files.append_range(inside);
        continue;
      }
      RETURN_IF_ERROR(CheckNoOtherFormat(path));
      files.push_back({.path = path, .format = FormatOf(path).value_or(Format::kNpz)});
    }
  }
  if (files.empty()) return Invalid("no file is given");
  std::set<fs::path> seen;
  for (const LogFile& file : files) {
    if (files.size() > 1 && !seen.insert(fs::weakly_canonical(file.path)).second)
      return Invalid(file.path.string(), " is given twice");
  }
  return files;
}

}  // namespace empower
