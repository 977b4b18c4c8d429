#include "lib/logs/npy.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <array>

#include "lib/base/digest.h"

namespace empower {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr int64_t kMaxHeaderBytes = 1 << 16;

absl::StatusOr<ArrayLayout> ReadLayout(const ByteSource& source) {
  std::string lead(kMagic.size() + 2, '\0');
  if (source.size >= std::ssize(lead)) RETURN_IF_ERROR(source.read(0, lead));
  if (!lead.starts_with(kMagic)) return Invalid("not a NumPy .npy array");

  uint32_t length = 0;
  const int64_t length_bytes = lead[kMagic.size()] == 1 ? 2 : 4;
  RETURN_IF_ERROR(
      source.read(std::ssize(lead), std::span(reinterpret_cast<char*>(&length), length_bytes)));
  if (length > kMaxHeaderBytes) return Invalid("the header claims to be ", length, " bytes long");
  std::string header(length, '\0');
  RETURN_IF_ERROR(source.read(std::ssize(lead) + length_bytes, header));

  ArrayLayout layout{.column_major = RE2::PartialMatch(header, R"('fortran_order':\s*True)"),
                     .offset = std::ssize(lead) + length_bytes + length};
  RE2::PartialMatch(header, R"('descr':\s*'([<>|=]\w+)')", &layout.type);
  std::string sizes;
  if (!RE2::PartialMatch(header, R"('shape':\s*\(([\d,\s]*)\))", &sizes)) {
    return Invalid("the header gives no shape");
  }
  for (const std::string_view size : absl::StrSplit(sizes, ',', absl::SkipWhitespace())) {
    if (!absl::SimpleAtoi(size, &layout.shape.emplace_back())) {
      return Invalid("the shape is (", sizes, ")");
    }
  }
  return layout;
}

}  // namespace

absl::StatusOr<ArrayReader> OpenNpy(const ByteSource& source, const std::string& name) {
  ASSIGN_OR_RETURN(ArrayLayout layout, Within(name, ReadLayout(source)));
  return ArrayReader::Open(std::move(layout), source, name);
}

std::string NpyHeader(std::string_view type, const std::vector<int64_t>& shape) {
  std::string description =
      absl::StrCat("{'descr': '", type, "', 'fortran_order': False, 'shape': (",
                   absl::StrJoin(shape, ", "), ",), }");
  // The format pads the header with spaces so that the data starts at a multiple of 64 bytes.
  const size_t lead_bytes = kMagic.size() + 4;
  description.append(63 - ((lead_bytes + description.size()) % 64), ' ').push_back('\n');
  const std::array<uint16_t, 2> version_and_length = {1, static_cast<uint16_t>(description.size())};
  return absl::StrCat(kMagic, BytesOf(version_and_length), description);
}

std::string EncodeNpy(const Matrix& matrix) {
  return absl::StrCat(NpyHeader("<f4", {matrix.rows(), matrix.columns}), BytesOf(matrix.values));
}

}  // namespace empower
