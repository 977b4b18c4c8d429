#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace empower {

// A column of an Arrow table or, within one of records, a part: a number or a text for each row, or
// a vector of them.
struct ArrowField {
  std::vector<std::string> path;  // The column's name, and then those within its records.
  int64_t width = 1;
  std::shared_ptr<arrow::Array> items;
  // For each row and cell, its index among the items, or one of these.
  std::vector<int64_t> cells;
  static constexpr int64_t kNull = -1;
  static constexpr int64_t kOtherLength = -2;

  // Writes each row's cells `stride` after the last row's, and nothing where there is no number.
  // Times are in seconds.
  void WriteNumbers(std::span<double> out, int64_t stride) const;
  std::string Text(int64_t row, int64_t cell) const;
};

// Whether a column holds encoded pictures, or refers to them.
bool HoldsPictures(const arrow::DataType& type);

// Takes one table's batches apart. The first settles how long each column's vectors are.
class FieldSplitter {
 public:
  std::vector<ArrowField> Split(const arrow::RecordBatch& batch);
  // The paths, joined by dots, of images and of whatever else has no cells.
  const std::vector<std::string>& left_out() const { return left_out_; }

 private:
  void Descend(ArrowField field, std::vector<int64_t> shape);
  template <typename List>
  void DescendIntoLists(const List& lists, ArrowField field, std::vector<int64_t> shape);
  void LeaveOut(const ArrowField& field);

  std::map<std::pair<std::vector<std::string>, size_t>, int64_t> lengths_;  // By path and depth.
  std::vector<std::string> left_out_;
  std::vector<ArrowField> fields_;
};

}  // namespace empower
