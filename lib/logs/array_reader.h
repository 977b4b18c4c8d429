#pragma once

#include <cstdint>
#include <functional>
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
};

struct ArrayLayout {
  std::string type;  // As NumPy writes it, such as "<f4".
  std::vector<int64_t> shape;
  bool column_major = false;
  int64_t offset = 0;  // Of the first item in the source.
};

// Reads an array of one or two dimensions as rows; one dimension is one column. It takes floats,
// integers and booleans in either byte order and either memory order. Errors start with its name.
class ArrayReader {
 public:
  // Checks the layout against the source's size before anything is allocated.
  static absl::StatusOr<ArrayReader> Open(ArrayLayout layout, ByteSource source, std::string name);

  int64_t rows() const { return layout_.shape[0]; }
  int64_t columns() const { return is_vector() ? 1 : layout_.shape[1]; }
  bool is_vector() const { return layout_.shape.size() == 1; }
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
  absl::Status CheckSize() const;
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

// The array `key`, one of Keys(), if it holds a number or NaN for each of `rows`; else nothing.
std::vector<float> ColumnOrNothing(const ArrayFile& file, const std::string& key, int64_t rows);

}  // namespace empower
