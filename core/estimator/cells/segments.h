#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>

#include "core/estimator/cells/skill_set.h"
#include "core/estimator/cells/training_log.h"

namespace empower {

// Short runs of consecutive rows, with all that the frozen networks say of them. That costs more
// than an update, so one round of segments serves many. Tensors are [kSteps + 1, segments, ...].
struct Segments {
  static constexpr int64_t kSteps = 4;
  // The updates that a round serves.
  static constexpr int64_t kRoundUpdates = 128;

  // Segments that begin at `starts`. They may run over an episode's end. The last three members
  // need `with_choices`.
  static Segments From(const at::Tensor& starts, const TrainingLog& log, const SkillSet& skills,
                       bool with_choices);
  // As many as are worth making for a round of batches of `batch_rows` rows.
  static Segments Round(int64_t batch_rows, const TrainingLog& log, const SkillSet& skills,
                        bool with_choices, TensorRng& rng);

  // Enough of them for `batch_rows` rows. Segments with control and those without are drawn by the
  // square roots of their numbers, so that the rarer kind is still learned.
  Segments Batch(int64_t batch_rows, TensorRng& rng) const;

  // A member at each segment's steps, and one step later, as [kSteps × segments, ...].
  static at::Tensor Now(const at::Tensor& member) { return member.slice(0, 0, -1).flatten(0, 1); }
  static at::Tensor Next(const at::Tensor& member) { return member.slice(0, 1).flatten(0, 1); }

  at::Tensor context;     // As in Options.
  at::Tensor effects;     // As in Options.
  at::Tensor own_effect;  // As in Options.
  at::Tensor shares;      // In the cells.
  // Of the step from each row, where a dead end leads to itself.
  at::Tensor arrival;       // The shares of the state that it leads to.
  at::Tensor goes_on;       // 1 unless that is a dead end.
  at::Tensor usable;        // 1 if there is a step, on the side of the split that `starts` are on.
  at::Tensor policy;        // As in SkillSet::Choice.
  at::Tensor agreement;     // The same, but 0 where there is no step to follow.
  at::Tensor weight;        // How much each skill learns from the step.
  at::Tensor sampling_cdf;  // [segments]: the running sum of their chances in a batch.
};

}  // namespace empower
