#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "lib/base/files.h"
#include "lib/base/matrix.h"
#include "lib/base/status.h"
#include "lib/data/float_rows.h"

namespace empower {

// Deflate cannot shrink data further than this, so a larger declared size is false.
inline constexpr uint64_t kMaxCompressionRatio = 1032;

// Bytes in a file or an archive. Reading on from where an earlier read ended is always cheap.
struct ByteSource {
  int64_t size = 0;
  // Fills the buffer from an offset, or fails.
  std::function<absl::Status(int64_t, std::span<char>)> read;

  static absl::StatusOr<ByteSource> OfFile(const fs::path& path);
  // `owner`, if given, keeps the bytes alive.
  static ByteSource OfMemory(std::string_view bytes, std::shared_ptr<const void> owner = nullptr);
};

struct ArrayLayout {
  std::string type;  // As NumPy writes it, such as "<f4".
  std::vector<int64_t> shape;
  bool column_major = false;
  int64_t offset = 0;  // Of the first item in the source.
};

// Reads an array as rows along its first axis, with all further axes as columns. It takes floats,
// integers and booleans in either byte order and either memory order. Errors start with its name.
class ArrayReader {
 public:
  // Checks the layout against the source's size before anything is allocated.
  static absl::StatusOr<ArrayReader> Open(ArrayLayout layout, ByteSource source, std::string name);

  // The same array with its first two axes as one, if it has two.
  absl::StatusOr<ArrayReader> Unstacked() const;

  const std::vector<int64_t>& shape() const { return layout_.shape; }
  int64_t rows() const { return layout_.shape[0]; }
  int64_t columns() const;
  bool is_vector() const { return layout_.shape.size() == 1; }
  // If not, reading it is an error.
  bool is_numeric() const { return convert_ != nullptr; }
  const std::string& name() const { return name_; }

  // Up to `max_rows` rows from `first` on, in memory that does not grow with the array.
  absl::StatusOr<Matrix> Read(int64_t first, int64_t max_rows) const;
  absl::StatusOr<Matrix> ReadAll(Gaps gaps = Gaps::kRefused) const;
  // Reads one column as labels, exactly whatever their type: equal items get equal numbers, counted
  // from 0 in ascending order.
  absl::StatusOr<std::vector<int64_t>> ReadLabels() const;
  // Reads one column in double precision, as a time needs, with no check on its values.
  absl::StatusOr<std::vector<double>> ReadColumn() const;

 private:
  using Converter = void (*)(const char* bytes, std::span<double> values, size_t stride);

  absl::Status Describe();
  absl::Status CheckReadable() const;
  absl::Status CheckSize() const;
  absl::StatusOr<ArrayReader> RowMajor() const;
  absl::StatusOr<std::string> ReadItems(int64_t first, int64_t count) const;
  absl::StatusOr<FloatRows> Collect(int64_t first, int64_t count, Gaps gaps) const;

  ArrayLayout layout_;
  ByteSource source_;
  std::string name_;
  int64_t item_bytes_ = 0;
  Converter convert_ = nullptr;
};

// A file of named arrays. Those that are not asked for are never read.
class ArrayFile {
 public:
  virtual ~ArrayFile() = default;

  virtual std::vector<std::string> Keys() const = 0;
  // `key` must be one of Keys(). The reader may outlive this object.
  virtual absl::StatusOr<ArrayReader> OpenArray(const std::string& key) const = 0;
};

// An array in memory that someone else owns.
struct MemoryArray {
  std::string key;
  ArrayLayout layout;
  std::string_view bytes;
};

class MemoryArrays final : public ArrayFile {
 public:
  // `name` stands for a file's in errors.
  explicit MemoryArrays(std::string name) : name_(std::move(name)) {}

  void Add(const MemoryArray& array) {
    arrays_[array.key] = {array.layout, ByteSource::OfMemory(array.bytes)};
  }
  void AddCopy(const MemoryArray& array);

  std::vector<std::string> Keys() const override {
    return {std::from_range, std::views::keys(arrays_)};
  }
  absl::StatusOr<ArrayReader> OpenArray(const std::string& key) const override;

 private:
  std::string name_;
  std::map<std::string, std::pair<ArrayLayout, ByteSource>> arrays_;
};

// The array `key`, one of Keys(), if it holds a number or NaN for each of `rows`; else nothing.
std::vector<float> ColumnOrNothing(const ArrayFile& file, const std::string& key, int64_t rows);

}  // namespace empower
