#include "lib/logs/array_reader.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <memory>
#include <ranges>

#include "lib/logs/labels.h"

namespace empower {
namespace {

constexpr int64_t kItemsPerBlock = 1 << 16;

// Fills every `stride`-th of the values from consecutive items.
template <typename T>
void Convert(const char* bytes, std::span<double> values, size_t stride) {
  for (size_t i = 0; i < values.size(); i += stride, bytes += sizeof(T)) {
    T item;
    std::memcpy(&item, bytes, sizeof(T));
    values[i] = static_cast<double>(item);
  }
}

}  // namespace

absl::StatusOr<ByteSource> ByteSource::OfFile(const fs::path& path) {
  std::error_code error;
  const auto size = static_cast<int64_t>(fs::file_size(path, error));
  if (error) return absl::ErrnoToStatus(error.value(), "cannot open " + path.string());
  auto file = std::make_shared<std::ifstream>(path, std::ios::binary);
  if (!*file) return absl::ErrnoToStatus(errno, "cannot open " + path.string());
  return ByteSource{.size = size, .read = [file](int64_t offset, std::span<char> buffer) {
                      return file->seekg(offset).read(buffer.data(), std::ssize(buffer))
                                 ? absl::OkStatus()
                                 : absl::DataLossError("the file ends early");
                    }};
}

ByteSource ByteSource::OfMemory(std::string_view bytes, std::shared_ptr<const void> owner) {
  return {.size = std::ssize(bytes),
          .read = [bytes, kept = std::move(owner)](int64_t offset, std::span<char> buffer) {
            return bytes.copy(buffer.data(), buffer.size(), offset) == buffer.size()
                       ? absl::OkStatus()
                       : absl::DataLossError("the array ends early");
          }};
}

absl::StatusOr<ArrayReader> ArrayReader::Open(ArrayLayout layout, ByteSource source,
                                              std::string name) {
  ArrayReader reader;
  reader.layout_ = std::move(layout);
  reader.source_ = std::move(source);
  reader.name_ = std::move(name);
  RETURN_IF_ERROR(Within(reader.name_, reader.Describe()));
  return reader.shape().size() > 2 ? reader.RowMajor() : reader;
}

int64_t ArrayReader::columns() const {
  return std::ranges::fold_left(shape() | std::views::drop(1), int64_t{1}, std::multiplies());
}

// A column-major array is copied into memory.
absl::StatusOr<ArrayReader> ArrayReader::RowMajor() const {
  if (!layout_.column_major || !is_numeric()) return *this;
  RETURN_IF_ERROR(CheckSize());
  std::string stored(rows() * columns() * item_bytes_, '\0');
  RETURN_IF_ERROR(Within(name_, source_.read(layout_.offset, stored)));
  const auto turned = std::make_shared<std::string>(stored.size(), '\0');
  for (int64_t item = 0; item < rows() * columns(); ++item) {
    int64_t place = 0;
    for (int64_t rest = item; const int64_t size : shape())
      place = (place * size) + (std::exchange(rest, rest / size) % size);
    stored.copy(&(*turned)[place * item_bytes_], item_bytes_, item * item_bytes_);
  }
  return Open({.type = layout_.type, .shape = shape()}, ByteSource::OfMemory(*turned, turned),
              name_);
}

absl::StatusOr<ArrayReader> ArrayReader::Unstacked() const {
  if (is_vector()) return *this;
  ASSIGN_OR_RETURN(ArrayReader flat, RowMajor());
  flat.layout_.shape[1] *= rows();
  flat.layout_.shape.erase(flat.layout_.shape.begin());
  return flat;
}

absl::Status ArrayReader::Describe() {
  static const absl::flat_hash_map<std::string, Converter> kConverters = {
      {"f2", Convert<_Float16>}, {"f4", Convert<float>},    {"f8", Convert<double>},
      {"i1", Convert<int8_t>},   {"i2", Convert<int16_t>},  {"i4", Convert<int32_t>},
      {"i8", Convert<int64_t>},  {"u1", Convert<uint8_t>},  {"u2", Convert<uint16_t>},
      {"u4", Convert<uint32_t>}, {"u8", Convert<uint64_t>}, {"b1", Convert<uint8_t>}};
  if (layout_.shape.empty()) layout_.shape = {1};
  const auto times = [](double product, int64_t size) {
    return product * std::max(static_cast<double>(size), 1.0);
  };
  if (std::ranges::min(shape()) < 0 || std::ranges::fold_left(shape(), 1.0, times) > 0x1p60)
    return Invalid("the shape (", absl::StrJoin(shape(), ", "), ") is over the limit");
  const auto converter = kConverters.find(layout_.type.empty() ? "" : layout_.type.substr(1));
  if (converter == kConverters.end()) return absl::OkStatus();
  convert_ = converter->second;
  item_bytes_ = layout_.type.back() - '0';
  if (columns() == 0) return absl::OkStatus();
  const int64_t stored_rows = (source_.size - layout_.offset) / item_bytes_ / columns();
  if (rows() > stored_rows) {
    return absl::DataLossError(
        absl::StrCat("the header promises ", rows(), " rows, but there are ", stored_rows));
  }
  return absl::OkStatus();
}

absl::Status ArrayReader::CheckReadable() const {
  if (layout_.type == "|O") {
    return Invalid(
        "the array holds pickled objects, not plain numbers. Save a dictionary's parts as arrays",
        " of their own, named like observations/position, or pass it to empower.train in Python");
  }
  if (!is_numeric()) return Invalid("the array holds objects, text or records, not plain numbers");
  if (columns() < 1 || columns() > kMaxColumns)
    return Invalid("there are ", columns(), " columns; the limits are 1 and ", kMaxColumns);
  return absl::OkStatus();
}

absl::Status ArrayReader::CheckSize() const {
  if (rows() * columns() <= kMaxValues) return absl::OkStatus();
  return Invalid(name_, ": ", rows(), " rows are over the limit of ", kMaxValues, " values");
}

absl::StatusOr<std::string> ArrayReader::ReadItems(int64_t first, int64_t count) const {
  std::string bytes(count * item_bytes_, '\0');
  RETURN_IF_ERROR(source_.read(layout_.offset + (first * item_bytes_), bytes));
  for (auto item = bytes.begin(); layout_.type[0] == '>' && item != bytes.end();
       item += item_bytes_) {
    std::reverse(item, item + item_bytes_);
  }
  return bytes;
}

absl::StatusOr<FloatRows> ArrayReader::Collect(int64_t first, int64_t count, Gaps gaps) const {
  RETURN_IF_ERROR(CheckReadable());
  FloatRows collected(columns(), gaps, first);
  collected.Reserve(count);
  // In one block, all of a column-major array is read front to back.
  const int64_t block_rows = layout_.column_major ? count : kItemsPerBlock / columns();
  std::vector<double> block;
  for (int64_t row = first; row < first + count; row += block_rows) {
    const int64_t length = std::min(block_rows, first + count - row);
    block.resize(length * columns());
    // A block is one run of items or, in column-major order, one run for each column.
    const int64_t runs = layout_.column_major ? columns() : 1;
    for (int64_t run = 0; run < runs; ++run) {
      const int64_t start = layout_.column_major ? (run * rows()) + row : row * columns();
      ASSIGN_OR_RETURN(const std::string bytes, ReadItems(start, std::ssize(block) / runs));
      convert_(bytes.data(), std::span(block).subspan(run), runs);
    }
    RETURN_IF_ERROR(collected.Add(block));
  }
  return collected;
}

absl::StatusOr<Matrix> ArrayReader::Read(int64_t first, int64_t max_rows) const {
  ASSIGN_OR_RETURN(FloatRows collected,
                   Within(name_, Collect(first, std::clamp<int64_t>(rows() - first, 0, max_rows),
                                         Gaps::kRefused)));
  return collected.Take();
}

absl::StatusOr<Matrix> ArrayReader::ReadAll(Gaps gaps) const {
  RETURN_IF_ERROR(CheckSize());
  ASSIGN_OR_RETURN(FloatRows collected, Within(name_, Collect(0, rows(), gaps)));
  RETURN_IF_ERROR(Within(name_, collected.CheckPrecision()));
  return collected.Take();
}

absl::StatusOr<std::vector<double>> ArrayReader::ReadColumn() const {
  if (columns() != 1) return Invalid(name_, ": expected one value a row, not ", columns());
  RETURN_IF_ERROR(Within(name_, CheckReadable()));
  RETURN_IF_ERROR(CheckSize());
  ASSIGN_OR_RETURN(const std::string bytes, Within(name_, ReadItems(0, rows())));
  std::vector<double> values(rows());
  convert_(bytes.data(), values, 1);
  return values;
}

absl::StatusOr<std::vector<int64_t>> ArrayReader::ReadLabels() const {
  ASSIGN_OR_RETURN(const std::vector<double> values, ReadColumn());
  // The bytes tell apart whole numbers that a double cannot.
  ASSIGN_OR_RETURN(const std::string bytes, Within(name_, ReadItems(0, rows())));
  Labels<std::pair<double, std::string_view>> labels;
  for (const auto [row, value] : std::views::enumerate(values)) {
    if (!std::isfinite(value)) return Invalid(name_, ": row ", row, " is ", value);
    labels.Add({value, std::string_view(bytes).substr(row * item_bytes_, item_bytes_)});
  }
  return labels.Take();
}

void MemoryArrays::AddCopy(const MemoryArray& array) {
  const auto copy = std::make_shared<std::string>(array.bytes);
  arrays_[array.key] = {array.layout, ByteSource::OfMemory(*copy, copy)};
}

absl::StatusOr<ArrayReader> MemoryArrays::OpenArray(const std::string& key) const {
  const auto& [layout, source] = arrays_.at(key);
  return ArrayReader::Open(layout, source, absl::StrCat(name_, ": ", key));
}

std::vector<float> ColumnOrNothing(const ArrayFile& file, const std::string& key, int64_t rows) {
  const absl::StatusOr<ArrayReader> array = file.OpenArray(key);
  if (!array.ok() || array->rows() != rows || array->columns() != 1) return {};
  return array->ReadAll(Gaps::kAllowed).value_or(Matrix()).values;
}

}  // namespace empower
