#include "lib/data/tensor_file.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "lib/base/digest.h"
#include "lib/base/json.h"

namespace empower {
namespace {

constexpr const char* kMetadataKey = "__metadata__";
constexpr uint64_t kMaxHeaderBytes = 8 << 20;  // Parsed JSON takes many times its length.

struct ArrayEntry {
  std::string dtype;
  std::vector<int64_t> shape;
  std::array<uint64_t, 2> data_offsets{};
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ArrayEntry, dtype, shape, data_offsets)

absl::Status Damaged(std::string_view how) {
  return absl::DataLossError(absl::StrCat("the file is damaged: ", how));
}

// Takes the array's bytes out of `budget`, so that overlapping entries cannot multiply the file.
absl::StatusOr<TensorFile::Array> ReadArray(const ArrayEntry& entry, std::string_view data,
                                            uint64_t& budget) {
  const auto [begin, end] = entry.data_offsets;
  uint64_t bytes = sizeof(float);
  for (const int64_t size : entry.shape) {
    if (size < 0 || __builtin_mul_overflow(bytes, size, &bytes)) return Damaged("a bad shape");
  }
  if (entry.dtype != "F32" || begin > end || end - begin != bytes) return Damaged("a bad size");
  if (end > data.size() || bytes > budget) return Damaged("it ends early");
  budget -= bytes;
  TensorFile::Array array{.shape = entry.shape,
                          .values = std::vector<float>(bytes / sizeof(float))};
  data.copy(reinterpret_cast<char*>(array.values.data()), bytes, begin);
  return array;
}

// Removes a key and returns its value, or "" if there was none.
std::string Take(std::map<std::string, std::string>& metadata, const std::string& key) {
  auto node = metadata.extract(key);
  return node.empty() ? "" : node.mapped();
}

absl::Status TakeFormat(std::map<std::string, std::string>& metadata, const FileFormat& format) {
  if (const std::string name = Take(metadata, "format"); name != format.name) {
    return Invalid("expected format '", format.name, "', found '", name, "'");
  }
  const std::string text = Take(metadata, "format_version");
  if (int version = 0; !absl::SimpleAtoi(text, &version) || version > format.version) {
    return Refused("format version '", text, "' is newer than this empower, which reads up to ",
                   format.version);
  }
  return absl::OkStatus();
}

}  // namespace

std::string TensorFile::Id() const {
  const std::string text = Json(metadata).dump();
  std::vector<std::string_view> parts = {text};
  for (const auto& [name, array] : arrays) {
    parts.insert(parts.end(), {name, BytesOf(array.shape), BytesOf(array.values)});
  }
  return Digest(parts);
}

void TensorFile::AddPart(const std::string& prefix, const TensorFile& part) {
  for (const auto& [name, array] : part.arrays) arrays[prefix + name] = array;
  for (const auto& [name, text] : part.metadata) metadata[prefix + name] = text;
}

TensorFile TensorFile::Part(const std::string& prefix) const {
  TensorFile part;
  for (const auto& [name, array] : arrays) {
    if (name.starts_with(prefix)) part.arrays[name.substr(prefix.size())] = array;
  }
  for (const auto& [name, text] : metadata) {
    if (name.starts_with(prefix)) part.metadata[name.substr(prefix.size())] = text;
  }
  return part;
}

int64_t TensorFile::ValueCount() const {
  int64_t count = 0;
  for (const auto& [name, array] : arrays) count += std::ssize(array.values);
  return count;
}

bool TensorFile::IsFinite() const {
  return std::ranges::all_of(arrays, [](const auto& named) {
    return std::ranges::all_of(named.second.values, [](float x) { return std::isfinite(x); });
  });
}

std::string TensorFile::Encode(const FileFormat& format) const {
  Json header = {{kMetadataKey, metadata}};
  header[kMetadataKey].update({{"format", format.name},
                               {"format_version", absl::StrCat(format.version)},
                               {"checksum", Id()}});
  uint64_t end = 0;
  for (const auto& [name, array] : arrays) {
    const uint64_t begin = std::exchange(end, end + BytesOf(array.values).size());
    header[name] = ArrayEntry{.dtype = "F32", .shape = array.shape, .data_offsets = {begin, end}};
  }
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');  // Aligns the data for readers that map the file.
  std::string bytes = absl::StrCat(BytesOf(std::array<uint64_t, 1>{text.size()}), text);
  bytes.reserve(bytes.size() + end);
  for (const auto& [name, array] : arrays) bytes.append(BytesOf(array.values));
  return bytes;
}

absl::StatusOr<TensorFile> TensorFile::Decode(std::string_view bytes, const FileFormat& format) {
  uint64_t length = 0;
  if (bytes.size() <= sizeof length || bytes[sizeof length] != '{') {
    return Invalid("not a safetensors file");
  }
  std::memcpy(&length, bytes.data(), sizeof length);
  bytes.remove_prefix(sizeof length);
  if (length > bytes.size()) return Damaged("it ends early");
  if (length > kMaxHeaderBytes) return Invalid("the header is over ", kMaxHeaderBytes, " bytes");
  const std::string_view data = bytes.substr(length);

  TensorFile file;
  try {
    const nlohmann::json header = nlohmann::json::parse(bytes.substr(0, length));
    if (header.contains(kMetadataKey)) header[kMetadataKey].get_to(file.metadata);
    RETURN_IF_ERROR(TakeFormat(file.metadata, format));
    uint64_t budget = data.size();
    for (const auto& [name, entry] : header.items()) {
      if (name == kMetadataKey) continue;
      ASSIGN_OR_RETURN(file.arrays[name], ReadArray(entry.get<ArrayEntry>(), data, budget));
    }
  } catch (const Json::exception& error) {
    return Damaged(error.what());
  }
  const std::string checksum = Take(file.metadata, "checksum");
  if (checksum != file.Id()) return Damaged("its checksum does not match");
  return file;
}

absl::StatusOr<TensorFile> TensorFile::Load(const fs::path& path, const FileFormat& format) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  return Within(path.string(), Decode(bytes, format));
}

}  // namespace empower
