#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>

#include "core/estimator/cells/future_cells.h"
#include "core/estimator/cells/training_log.h"
#include "lib/nn/tensors.h"

namespace empower {

// Which cells the log's steps lead to from which.
class CellGraph {
 public:
  CellGraph(const TrainingLog& log, const FutureCells& cells, double discount);

  // [cells, cells]: about 1 where some chain of logged steps leads from a row's cell to a state
  // with a share in the column's, and 0 where none does.
  at::Tensor Reach() const;

  // What each skill is after, as its reward in each cell, [skills, cells]. A skill has a home, and
  // the homes lie far apart. A cell earns −ln of its rank by how soon the log gets home from it.
  // Cells that have no way home get a second home at random, worth less, and so on, so that the
  // skills also part ways inside a closed room.
  at::Tensor SkillRewards(int64_t skills, TensorRng& rng) const;

 private:
  at::Tensor centres_;
  int64_t live_count_;
  at::Tensor leads_to_;  // [from, to], true if any chain of steps does.
  at::Tensor arrival_;   // [from, to]: the mean of γ to the power of the time that it takes.
  at::Tensor overlap_;   // [cell, other]: the mean share in the other of a state in the cell.
};

}  // namespace empower
