#include "lib/logs/step_sizes.h"

#include "lib/base/random.h"

namespace empower {
namespace {

// A slow column's range holds this many usual steps.
constexpr float kSlowSteps = 6;

float Percentile(std::vector<float>& values, int64_t percent) {
  const auto found = values.begin() + (std::ssize(values) * percent / 100);
  std::ranges::nth_element(values, found);
  return *found;
}

// At most `limit` of the rows, evenly spread.
std::vector<int64_t> SampleOf(const std::vector<int64_t>& rows, size_t limit) {
  std::vector<int64_t> sample(std::min(limit, rows.size()));
  for (size_t i = 0; i < sample.size(); ++i) sample[i] = rows[i * rows.size() / sample.size()];
  return sample;
}

}  // namespace

StepSizes::StepSizes(const Matrix& observations, const std::vector<bool>& marked,
                     int64_t percentile)
    : observations_(observations), usual_(observations.columns) {
  std::vector<int64_t> rows;
  for (int64_t row = 0; row + 1 < observations.rows(); ++row) {
    if (!marked[row]) rows.push_back(row);
  }
  rows = SampleOf(rows, 20'011);
  std::vector<float> sizes(rows.size());
  for (int64_t column = 0; column < observations.columns && !rows.empty(); ++column) {
    std::ranges::transform(rows, sizes.begin(), [&](int64_t row) { return Size(row, column); });
    usual_[column] = Percentile(sizes, percentile);
    if (usual_[column] == 0) continue;
    moving_.push_back(column);
    std::ranges::transform(rows, sizes.begin(),
                           [&](int64_t row) { return observations.Row(row)[column]; });
    if (Percentile(sizes, 95) - Percentile(sizes, 5) > kSlowSteps * usual_[column])
      slow_.push_back(column);
  }
}

float StepSizes::Size(int64_t row, int64_t column) const {
  if (row < 0 || row + 1 >= observations_.rows()) return 0;
  return std::abs(observations_.Row(row + 1)[column] - observations_.Row(row)[column]);
}

bool StepSizes::AreNear(int64_t from, int64_t to) const {
  return std::ranges::none_of(moving_,
                              [&](int64_t column) { return Exceeds(from, to, column, kLarge); });
}

bool StepSizes::MostlyOrdinary(const Indices& rows) const {
  const auto ordinary = [&](int64_t row) { return AreNear(row, row + 1); };
  return !moving_.empty() && 2 * std::ranges::count_if(rows, ordinary) > std::ssize(rows);
}

bool StepSizes::ResetsWouldShow() const {
  constexpr int64_t kPairs = 1000;
  Rng rng(0);
  int64_t near = 0;
  for (int64_t i = 0; i < kPairs; ++i) {
    const int64_t from = rng.Below(observations_.rows());
    near += AreNear(from, rng.Below(observations_.rows())) ? 1 : 0;
  }
  return 2 * near < kPairs;
}

bool StepSizes::AreResets(const Indices& rows) const {
  return !rows.empty() && !MostlyOrdinary(rows);
}

bool StepSizes::CarryOn(const Indices& rows) const {
  return MostlyOrdinary(rows) && ResetsWouldShow();
}

bool StepSizes::Recur(const Indices& jumps, Indices columns) const {
  const std::vector<int64_t> sample = SampleOf(jumps, 100);
  std::erase_if(columns, [&](int64_t column) {
    return std::ranges::none_of(
        sample, [&](int64_t row) { return Exceeds(row, row + 1, column, kImpossible); });
  });
  const auto has_twin = [&](int64_t row) {
    return std::ranges::any_of(sample, [&](int64_t other) {
      return other != row && std::ranges::none_of(columns, [&](int64_t column) {
               return Exceeds(row, other, column, kLarge);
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
