#include "lib/logs/array_parts.h"

#include <absl/strings/str_join.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstring>

#include "lib/base/json.h"
#include "lib/logs/roles.h"

namespace empower {

absl::StatusOr<ArrayParts> ArrayParts::Open(const ArrayFile& file,
                                            const std::vector<std::string>& keys,
                                            const std::string& group) {
  ArrayParts parts;
  for (const std::string& key : keys) {
    ASSIGN_OR_RETURN(ArrayReader array, file.OpenArray(group + key));
    const auto row_shape = std::span(array.shape()).subspan(1);
    const bool is_image = IsImage(row_shape);
    const bool is_last_hope = parts.arrays_.empty() && &key == &keys.back();
    if (is_last_hope && (row_shape.size() > 1 && (is_image || keys.size() == 1))) {
      return Invalid(array.name(), ": the shape is (", absl::StrJoin(array.shape(), ", "),
                     "). Images are not read; other arrays must all be (steps, columns), or all "
                     "(steps, envs, columns)");
    }
    if (!is_last_hope && (is_image || !array.is_numeric())) {
      parts.left_out_.push_back(key);
      continue;
    }
    parts.keys_.push_back(key);
    const ArrayReader& added = parts.arrays_.emplace_back(std::move(array));
    if (added.rows() != parts.rows())
      return Invalid(added.name(), " has ", added.rows(), " rows, but ", parts.keys_[0], " has ",
                     parts.rows());
  }
  return parts;
}

int64_t ArrayParts::columns() const {
  return std::ranges::fold_left(arrays_ | std::views::transform(&ArrayReader::columns), int64_t{0},
                                std::plus());
}

std::vector<std::string> ArrayParts::ColumnNames() const {
  std::vector<std::string> names;
  for (const auto [key, array] : std::views::zip(keys_, arrays_)) {
    std::string name = AsUtf8(key);
    RE2::Replace(&name, "(?i)^(obs|observations?|states?)[/.]", "");
    std::ranges::replace(name, '/', '.');
    names.append_range(CellNames(name, std::min(array.columns(), kMaxColumns)));
  }
  return names;
}

absl::StatusOr<Matrix> ArrayParts::Join(const auto& read) const {
  if (arrays_.size() == 1) return read(first());
  std::vector<Matrix> matrices;
  for (const ArrayReader& array : arrays_) {
    ASSIGN_OR_RETURN(matrices.emplace_back(), read(array));
  }
  Matrix joined{.columns = columns()};
  joined.values.reserve(matrices[0].rows() * joined.columns);
  for (int64_t row = 0; row < matrices[0].rows(); ++row) {
    for (const Matrix& matrix : matrices) joined.Append(matrix.Row(row));
  }
  return joined;
}

absl::StatusOr<Matrix> ArrayParts::Read(int64_t first_row, int64_t max_rows) const {
  return Join([&](const ArrayReader& array) { return array.Read(first_row, max_rows); });
}

absl::StatusOr<Matrix> ArrayParts::ReadAll(Gaps gaps) const {
  return Join([&](const ArrayReader& array) { return array.ReadAll(gaps); });
}

void SortNaturally(std::vector<std::string>& names) {
  std::ranges::sort(names, [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
}

}  // namespace empower
