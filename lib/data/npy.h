#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/files.h"
#include "lib/base/matrix.h"
#include "lib/base/status.h"

namespace empower {

// Bytes that are read once, front to back.
struct ByteStream {
  int64_t size = 0;
  // Fills the buffer or fails.
  std::function<absl::Status(std::span<char>)> read;
};

absl::StatusOr<ByteStream> OpenByteStream(const fs::path& path);

// Reads a NumPy .npy array of one or two dimensions as rows of float32; one dimension is one
// column. Takes floats, integers and booleans in either byte order and either memory order.
class NpyReader {
 public:
  // Reads the header and checks it against the stream's size. Errors start with `name`.
  static absl::StatusOr<NpyReader> Open(ByteStream stream, std::string name);

  int64_t rows() const { return shape_[0]; }
  int64_t columns() const { return shape_.size() == 2 ? shape_[1] : 1; }
  bool is_vector() const { return shape_.size() == 1; }
  bool holds_floats() const { return kind_ == 'f'; }
  const std::string& name() const { return name_; }

  // The next rows, at most `max_rows`, or none at the end. A column-major array comes whole.
  // A value that is not finite as a float32 is an error that names its row.
  absl::StatusOr<Matrix> Read(int64_t max_rows);
  absl::StatusOr<Matrix> ReadAll() { return Read(rows()); }

 private:
  using Converter = void (*)(std::span<const char>, std::vector<float>&);

  absl::Status ReadHeader();
  absl::Status ParseDescription(std::string_view description);

  ByteStream stream_;
  std::string name_;
  std::vector<int64_t> shape_;
  char kind_ = 'f';
  int64_t item_bytes_ = 0;
  bool big_endian_ = false;
  bool column_major_ = false;
  Converter convert_ = nullptr;
  int64_t next_row_ = 0;
};

// The bytes of an .npy file that come before the data of a row-major array. `type` is NumPy's
// description, such as "<f4".
std::string NpyHeader(std::string_view type, const std::vector<int64_t>& shape);

std::string EncodeNpy(const Matrix& matrix);

}  // namespace empower
