#include "lib/logs/other_formats.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <array>
#include <fstream>
#include <string_view>

#include "lib/base/json.h"

namespace empower {
namespace {

using namespace std::string_view_literals;

constexpr const char* kConvert = "save its table as CSV, or its arrays with numpy.savez";
constexpr const char* kUnpack = "unpack it first";

struct Format {
  const char* name;
  std::string_view first_bytes;  // Empty if they do not tell.
  const char* extensions;        // A pattern.
  const char* advice;
  bool is_read = false;  // Under those extensions.
};

constexpr std::array<Format, 14> kFormats = {{
    {"HDF5", "\x89HDF", "h5|hdf5?", "rename it to .h5", true},
    {"one NumPy array", "\x93NUMPY", "npy", "rename it to .npy", true},
    {"compressed with gzip", "\x1f\x8b", "t?gz", kUnpack},
    {"compressed with bzip2", "", "bz2", kUnpack},
    {"compressed with xz", "\xfd\x37zXZ", "xz", kUnpack},
    {"compressed with Zstandard", "\x28\xb5\x2f\xfd", "zstd?", kUnpack},
    {"Parquet", "PAR1\x15", "parquet", kConvert},
    {"Arrow", "ARROW1\0"sv, "arrow|feather", kConvert},
    {"a Python pickle", "\x80\x04", "pkl|pickle", kConvert},
    {"a PyTorch file", "", "pth?", kConvert},
    {"a spreadsheet", "", "xlsx?|ods", kConvert},
    {"a MATLAB file", "MATLAB 5.0", "mat", kConvert},
    {"JSON", "", "jsonl?|ndjson", kConvert},
    {"a TFRecord", "", "tfrecords?(-.*)?", kConvert},
}};

}  // namespace

absl::Status CheckNoOtherFormat(const fs::path& path) {
  if (!fs::exists(path)) return absl::OkStatus();
  std::string start(16, ' ');
  // A pipe would lose what is read here.
  if (fs::is_regular_file(path)) std::ifstream(path, std::ios::binary).read(start.data(), 16);
  const std::string extension = absl::AsciiStrToLower(path.extension().string());
  for (const Format& format : kFormats) {
    const bool named = RE2::FullMatch(extension, absl::StrCat(R"(\.()", format.extensions, ")"));
    const bool holds = !format.first_bytes.empty() && start.starts_with(format.first_bytes);
    if (format.is_read ? holds && !named : holds || named)
      return Invalid(path.string(), " is ", format.name, "; ", format.advice);
  }
  return absl::OkStatus();
}

absl::Status UnreadFolder(const fs::path& folder) {
  for (const char* inside : {"data/metadata.json", "metadata.json"}) {
    const Json metadata = ReadJson(folder / inside).value_or(Json());
    if (!metadata.contains("data_format") || metadata["data_format"] == "hdf5") continue;
    return Invalid(folder.string(), " is a Minari dataset in the format ",
                   metadata["data_format"].dump(), "; only \"hdf5\" is read");
  }
  if (fs::exists(folder / "meta/info.json"))
    return Invalid(folder.string(), " is a LeRobot dataset, in Parquet; ", kConvert);
  return Invalid(folder.string(),
                 " is a folder, and not a Minari dataset with data/main_data.hdf5");
}

}  // namespace empower
