#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/base/status.h"
#include "lib/data/data_options.h"

namespace empower {

// A column of step numbers or times.
struct Clock {
  std::string name;
  bool counts_steps = false;
  std::vector<double> values;
};

// A file's rows, before they are sorted into episodes. Each member that is not empty has one entry
// for each row of `observations`.
struct Log {
  Matrix observations;
  Matrix actions;  // NaN where the file has none.
  Matrix next_observations;
  std::vector<bool> terminals;           // These may mark a goal rather than an end.
  std::vector<bool> timeouts;            // These always mark an end.
  std::vector<bool> starts;              // These mark an episode's first row.
  std::vector<int64_t> episodes;         // Labels, counted from 0 in the order of the file's ids.
  std::vector<std::string> episode_ids;  // Those ids by label, if a table's go beyond environments.
  Clock clock;
  // Evidence alone. NaN where a file's value is not a number.
  std::vector<float> rewards;
  std::vector<float> successes;
  std::vector<float> masks;  // Or discounts, which are 0 at a terminal.
  // Where each row stands in the file: its line in a table of text, or else its number.
  std::vector<int64_t> places;
  bool has_lines = false;
  std::vector<int32_t> files;  // Among `file_names`, if it was read from several.
  std::vector<std::string> file_names;
  bool only_files_mark_ends = false;
  // The arrays had an axis of environments or episodes, which the labels follow.
  bool was_stacked = false;
  // Each sequence ends with one more observation than it has steps, which may be a reset's.
  bool has_trailing_rows = false;
  // It has the simulator's state, as OGBench's files do.
  bool from_simulator = false;

  std::vector<std::string> observation_names;  // By column; empty if the file has none.
  std::vector<std::string> action_columns;     // The same for the actions.
  std::vector<std::string> action_names;       // By number, if the actions are named.
  std::vector<std::string> notes;              // What each array or column was taken for.
  std::vector<std::string> judgements;         // What was decided from the numbers.

  int64_t rows() const { return observations.rows(); }
  bool has_next() const { return next_observations.rows() > 0; }
  // Whether any column could say where episodes end, a clock aside.
  bool HasMarks() const {
    return has_next() || !terminals.empty() || !timeouts.empty() || !starts.empty() ||
           !episodes.empty();
  }
  bool SameId(int64_t a, int64_t b) const { return episodes.empty() || episodes[a] == episodes[b]; }
  // "line 9", "row 7" or "row 7 of b.npz".
  std::string Where(int64_t row) const;
  // Whether a row's next observation is the observation `lag` rows on.
  bool LeadsOn(int64_t row, int64_t lag = 1) const;
  // Makes each row's part, such as its environment, part of its label.
  void DivideEpisodes(const std::vector<int64_t>& parts);
  // Tells the user of images and the like that were not read.
  void NoteLeftOut(const std::vector<std::string>& names);
  // Keeps these rows, in this order.
  void Keep(const std::vector<int64_t>& order);
};

// Keeps these values, in this order, unless there are none.
template <typename T>
void Pick(const std::vector<int64_t>& order, std::vector<T>& values) {
  if (values.empty()) return;
  const std::vector<T> before = std::exchange(values, {});
  for (const int64_t row : order) values.push_back(before[row]);
}

// Where a log's episodes end.
struct Ends {
  std::vector<bool> last;  // By row.
  // By row: its next observation is the first of another episode, and no result of its action.
  std::vector<bool> resets;
  int64_t shift = 0;  // How many rows after their marks the ends lie.
};

// The rows that are set, but for the last, which no step leaves. They are moved by `shift`.
std::vector<int64_t> MarkedRows(const std::vector<bool>& marks, int64_t shift = 0);

// Whether `holds` for over half of the rows.
bool Most(const std::vector<int64_t>& rows, const auto& holds) {
  return 2 * std::ranges::count_if(rows, holds) > std::ssize(rows);
}

// DataOptions::ends in its parts.
struct EndMark {
  std::string name;
  double value = 1;

  static absl::StatusOr<EndMark> Parse(const std::string& text);
};

Matrix SelectColumns(const Matrix& matrix, const std::vector<int64_t>& columns);

}  // namespace empower
