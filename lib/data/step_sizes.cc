#include "lib/data/step_sizes.h"

#include <algorithm>
#include <cmath>

namespace empower {
namespace {

constexpr float kOrdinaryFactor = 3;
constexpr float kJumpFactor = 10;

// At most `limit` of the rows, evenly spread.
std::vector<int64_t> SampleOf(const std::vector<int64_t>& rows, size_t limit) {
  std::vector<int64_t> sample(std::min(limit, rows.size()));
  for (size_t i = 0; i < sample.size(); ++i) sample[i] = rows[i * rows.size() / sample.size()];
  return sample;
}

}  // namespace

StepSizes::StepSizes(const Matrix& observations, const std::vector<bool>& marked)
    : observations_(observations), usual_(observations.columns) {
  std::vector<int64_t> rows;
  for (int64_t row = 0; row + 1 < observations.rows(); ++row) {
    if (!marked[row]) rows.push_back(row);
  }
  rows = SampleOf(rows, 20'011);
  std::vector<float> sizes(rows.size());
  for (int64_t column = 0; column < observations.columns && !rows.empty(); ++column) {
    std::ranges::transform(rows, sizes.begin(), [&](int64_t row) { return Size(row, column); });
    const auto percentile = sizes.begin() + (std::ssize(sizes) * 95 / 100);
    std::ranges::nth_element(sizes, percentile);
    usual_[column] = *percentile;
    if (usual_[column] > 0) columns_.push_back(column);
  }
}

float StepSizes::Size(int64_t row, int64_t column) const {
  if (row < 0 || row + 1 >= observations_.rows()) return 0;
  return std::abs(observations_.Row(row + 1)[column] - observations_.Row(row)[column]);
}

bool StepSizes::Exceeds(int64_t from, int64_t to, int64_t column, float factor) const {
  return std::abs(observations_.Row(to)[column] - observations_.Row(from)[column]) >
         factor * usual_[column];
}

bool StepSizes::MostlyOrdinary(const std::vector<int64_t>& rows) const {
  const auto ordinary = [&](int64_t row) {
    return std::ranges::none_of(
        columns_, [&](int64_t column) { return Exceeds(row, row + 1, column, kOrdinaryFactor); });
  };
  return !columns_.empty() && 2 * std::ranges::count_if(rows, ordinary) > std::ssize(rows);
}

void StepSizes::FocusOn(const std::vector<int64_t>& resets) {
  std::vector<int64_t> telling = columns_;
  std::erase_if(telling, [&](int64_t column) {
    const auto jumps = [&](int64_t row) { return Exceeds(row, row + 1, column, kJumpFactor); };
    return 3 * std::ranges::count_if(resets, jumps) <= std::ssize(resets);
  });
  if (!telling.empty()) columns_ = telling;
}

bool StepSizes::IsJump(int64_t row) const {
  return std::ranges::any_of(columns_, [&](int64_t column) {
    return Exceeds(row, row + 1, column, kJumpFactor) &&
           Size(row, column) >
               kOrdinaryFactor * std::max(Size(row - 1, column), Size(row + 1, column));
  });
}

bool StepSizes::Recur(const std::vector<int64_t>& jumps) const {
  const std::vector<int64_t> sample = SampleOf(jumps, 100);
  std::vector<int64_t> columns = columns_;
  std::erase_if(columns, [&](int64_t column) {
    return std::ranges::none_of(
        sample, [&](int64_t row) { return Exceeds(row, row + 1, column, kJumpFactor); });
  });
  const auto has_twin = [&](int64_t row) {
    return std::ranges::any_of(sample, [&](int64_t other) {
      return other != row && std::ranges::none_of(columns, [&](int64_t column) {
               return Exceeds(row, other, column, kOrdinaryFactor);
             });
    });
  };
  // In a small space every state has a twin by chance, which shows nothing.
  std::vector<int64_t> anywhere(100);
  for (int64_t i = 0; i < 100; ++i) anywhere[i] = i * observations_.rows() / 100;
  return 4 * std::ranges::count_if(sample, has_twin) >= 3 * std::ssize(sample) &&
         std::ranges::count_if(anywhere, has_twin) < 50;
}

}  // namespace empower
