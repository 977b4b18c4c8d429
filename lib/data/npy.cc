#include "lib/data/npy.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <memory>

#include "lib/base/digest.h"

namespace empower {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr int64_t kMaxHeaderBytes = 1 << 16;
constexpr int64_t kItemsPerBlock = 1 << 16;

template <typename T>
void AppendAs(std::span<const char> bytes, std::vector<float>& values) {
  const size_t first = values.size();
  values.resize(first + (bytes.size() / sizeof(T)));
  for (size_t i = 0; first + i < values.size(); ++i) {
    T item;
    std::memcpy(&item, &bytes[i * sizeof(T)], sizeof(T));
    values[first + i] = static_cast<float>(item);
  }
}

std::vector<float> Transposed(const std::vector<float>& by_column, int64_t rows, int64_t columns) {
  std::vector<float> by_row(by_column.size());
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = 0; column < columns; ++column) {
      by_row[(row * columns) + column] = by_column[(column * rows) + row];
    }
  }
  return by_row;
}

}  // namespace

absl::StatusOr<ByteStream> OpenByteStream(const fs::path& path) {
  std::error_code error;
  const auto size = static_cast<int64_t>(fs::file_size(path, error));
  auto file = std::make_shared<std::ifstream>(path, std::ios::binary);
  if (error || !*file) {
    return absl::ErrnoToStatus(error ? error.value() : errno, "cannot open " + path.string());
  }
  return ByteStream{.size = size, .read = [file](std::span<char> buffer) {
                      return file->read(buffer.data(), std::ssize(buffer))
                                 ? absl::OkStatus()
                                 : absl::DataLossError("the file ends early");
                    }};
}

absl::StatusOr<NpyReader> NpyReader::Open(ByteStream stream, std::string name) {
  NpyReader reader;
  reader.stream_ = std::move(stream);
  reader.name_ = std::move(name);
  RETURN_IF_ERROR(Within(reader.name_, reader.ReadHeader()));
  return reader;
}

absl::Status NpyReader::ReadHeader() {
  std::string lead(kMagic.size() + 2, '\0');
  if (stream_.size >= std::ssize(lead)) RETURN_IF_ERROR(stream_.read(lead));
  if (!lead.starts_with(kMagic)) return Invalid("not a NumPy .npy array");

  uint32_t length = 0;
  const int64_t length_bytes = lead[kMagic.size()] == 1 ? 2 : 4;
  RETURN_IF_ERROR(stream_.read(std::span(reinterpret_cast<char*>(&length), length_bytes)));
  if (length > kMaxHeaderBytes) return Invalid("the header claims to be ", length, " bytes long");
  std::string description(length, '\0');
  RETURN_IF_ERROR(stream_.read(description));
  RETURN_IF_ERROR(ParseDescription(description));

  const int64_t items = (stream_.size - std::ssize(lead) - length_bytes - length) / item_bytes_;
  if (columns() == 0) return Invalid("the array has no columns");
  if (rows() > items / columns()) {
    return absl::DataLossError(
        absl::StrCat("the header promises ", rows(), " rows, but there are ", items / columns()));
  }
  return absl::OkStatus();
}

absl::Status NpyReader::ParseDescription(std::string_view description) {
  static const absl::flat_hash_map<std::string, Converter> kConverters = {
      {"f2", AppendAs<_Float16>}, {"f4", AppendAs<float>},    {"f8", AppendAs<double>},
      {"i1", AppendAs<int8_t>},   {"i2", AppendAs<int16_t>},  {"i4", AppendAs<int32_t>},
      {"i8", AppendAs<int64_t>},  {"u1", AppendAs<uint8_t>},  {"u2", AppendAs<uint16_t>},
      {"u4", AppendAs<uint32_t>}, {"u8", AppendAs<uint64_t>}, {"b1", AppendAs<uint8_t>}};
  std::string order;
  std::string type;
  if (!RE2::PartialMatch(description, R"('descr':\s*'([<>|=]?)(\w+)')", &order, &type) ||
      !kConverters.contains(type)) {
    return Invalid("the array holds objects, text or records, not plain numbers");
  }
  convert_ = kConverters.at(type);
  kind_ = type[0];
  item_bytes_ = type[1] - '0';
  big_endian_ = order == ">";
  column_major_ = RE2::PartialMatch(description, R"('fortran_order':\s*True)");

  std::string sizes;
  if (!RE2::PartialMatch(description, R"('shape':\s*\(([\d,\s]*)\))", &sizes)) {
    return Invalid("the header gives no shape");
  }
  for (const std::string_view size : absl::StrSplit(sizes, ',', absl::SkipWhitespace())) {
    if (!absl::SimpleAtoi(size, &shape_.emplace_back())) return Invalid("bad shape (", sizes, ")");
  }
  if (shape_.empty() || shape_.size() > 2) {
    return Invalid("the shape is (", sizes, "); expected (rows, columns)");
  }
  return absl::OkStatus();
}

absl::StatusOr<Matrix> NpyReader::Read(int64_t max_rows) {
  const int64_t count = std::min(column_major_ ? rows() : max_rows, rows() - next_row_);
  Matrix matrix{.columns = columns()};
  matrix.values.reserve(count * columns());
  std::vector<char> block;
  for (int64_t left = count * columns(); left > 0; left -= kItemsPerBlock) {
    block.resize(std::min(left, kItemsPerBlock) * item_bytes_);
    RETURN_IF_ERROR(Within(name_, stream_.read(block)));
    for (auto item = block.begin(); big_endian_ && item != block.end(); item += item_bytes_) {
      std::reverse(item, item + item_bytes_);
    }
    convert_(block, matrix.values);
  }
  if (column_major_) matrix.values = Transposed(matrix.values, count, columns());

  const auto bad = std::ranges::find_if(matrix.values, [](float x) { return !std::isfinite(x); });
  if (bad != matrix.values.end()) {
    const int64_t index = bad - matrix.values.begin();
    return Invalid(name_, ": row ", next_row_ + (index / columns()), ", column ", index % columns(),
                   " is ", *bad, "; values must be finite and fit float32");
  }
  next_row_ += count;
  return matrix;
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
