#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/logs/array_reader.h"

namespace empower {

// Arrays that lie side by side in each row, as the parts of a dictionary do.
class ArrayParts {
 public:
  // Opens `group` + each of `keys`. Among several, images and text are left out.
  static absl::StatusOr<ArrayParts> Open(const ArrayFile& file,
                                         const std::vector<std::string>& keys,
                                         const std::string& group = "");

  const ArrayReader& first() const { return arrays_[0]; }
  int64_t rows() const { return first().rows(); }
  int64_t columns() const;
  const std::vector<std::string>& keys() const { return keys_; }
  const std::vector<std::string>& left_out() const { return left_out_; }
  // One for each column: its key without the dictionary's own name, and its place in the part.
  std::vector<std::string> ColumnNames() const;

  // As in ArrayReader.
  absl::StatusOr<Matrix> Read(int64_t first_row, int64_t max_rows) const;
  absl::StatusOr<Matrix> ReadAll(Gaps gaps = Gaps::kRefused) const;

 private:
  absl::StatusOr<Matrix> Join(const auto& read) const;

  std::vector<ArrayReader> arrays_;
  std::vector<std::string> keys_;
  std::vector<std::string> left_out_;
};

// Sorts names so that "b2" comes before "b10".
void SortNaturally(std::vector<std::string>& names);

}  // namespace empower
