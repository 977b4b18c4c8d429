#include "core/estimator/cells/segments.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <array>
#include <vector>

#include "lib/nn/runtime.h"

namespace empower {
namespace {

constexpr int64_t kBlockSegments = 32;
constexpr int64_t kMostSegments = 1024;
constexpr int64_t kUsesOfASegment = 4;
// Every step shows a skill something of how actions matter. With more weight on steps that it would
// not take, it is credited with what only the log's own actions achieve.
constexpr double kLeastWeight = 0.25;
// Effects under this share of their mean size count as no control, for sampling only.
constexpr double kLittleControl = 0.2;

constexpr std::array kMembers = {&Segments::context, &Segments::effects, &Segments::own_effect,
                                 &Segments::shares,  &Segments::arrival, &Segments::goes_on,
                                 &Segments::usable,  &Segments::policy,  &Segments::agreement,
                                 &Segments::weight};

// With each member flat, as [(kSteps + 1) × segments, ...].
Segments Block(const at::Tensor& starts, const TrainingLog& log, const SkillSet& skills,
               bool with_choices) {
  const at::Tensor rows = (at::arange(Segments::kSteps + 1).unsqueeze(1) + starts)
                              .flatten()
                              .remainder_(log.observations.size(0));
  const auto of = [](const at::Tensor& all, const at::Tensor& at) {
    return all.index_select(0, at);
  };
  const at::Tensor next = at::minimum(rows + 1, of(log.last_rows, rows));
  const at::Tensor dead = of(log.dead, rows);
  const at::Tensor has_step =
      (next > rows) & (of(log.held, rows) == log.held[starts[0].item<int64_t>()]);
  const at::Tensor observations = of(log.observations, rows);
  const Options options = skills.OptionsIn(observations, of(log.actions, rows));
  // Nothing that is done at a dead end matters, so it is trained with any of its moves.
  const at::Tensor any_move =
      options.effects.index({at::arange(rows.size(0)), rows.remainder(skills.move_count())});
  Segments block{.context = options.context,
                 .effects = options.effects,
                 .own_effect = at::where(dead.unsqueeze(1), any_move, options.own_effect),
                 .shares = skills.cells.Shares(observations, dead),
                 .arrival = skills.cells.Shares(of(log.observations, next), of(log.dead, next)),
                 .goes_on = (~of(log.dead, next)).to(at::kFloat),
                 .usable = (has_step | dead).to(at::kFloat)};
  if (with_choices) {
    const SkillSet::Choice choice = skills.Choose(options);
    block.policy = choice.policy;
    block.agreement = choice.agreement * has_step.unsqueeze(1);
    // Halfway to an importance weight, which would leave rare actions too much say.
    block.weight = (block.agreement * (choice.usual_agreement + 0.02).rsqrt_()) +
                   at::where(dead, 1, kLeastWeight * has_step).unsqueeze(1);
  }
  return block;
}

}  // namespace

Segments Segments::From(const at::Tensor& starts, const TrainingLog& log, const SkillSet& skills,
                        bool with_choices) {
  const std::vector<at::Tensor> parts = starts.split(kBlockSegments);
  std::vector<Segments> blocks(parts.size());
  ShareOut(std::ssize(parts),
           [&](int64_t i) { blocks[i] = Block(parts[i], log, skills, with_choices); });
  Segments all;
  for (const auto member : kMembers) {
    if (!(blocks[0].*member).defined()) continue;
    std::vector<at::Tensor> pieces;
    pieces.reserve(blocks.size());
    for (Segments& block : blocks)
      pieces.push_back(std::exchange(block.*member, {}).unflatten(0, {kSteps + 1, -1}));
    all.*member = at::cat(pieces, 1);
  }
  const at::Tensor sizes = Now(all.context).select(1, -1) * Now(all.usable);
  const at::Tensor controlled = sizes.view({kSteps, -1}).amax(0) > kLittleControl * sizes.mean();
  all.sampling_cdf = at::where(controlled, controlled.sum(), (~controlled).sum()).rsqrt().cumsum(0);
  return all;
}

Segments Segments::Round(int64_t batch_rows, const TrainingLog& log, const SkillSet& skills,
                         bool with_choices, TensorRng& rng) {
  const int64_t count =
      std::min(kRoundUpdates * batch_rows / (kSteps * kUsesOfASegment), kMostSegments);
  return From(TrainingLog::Draw(log.training_rows, count, rng), log, skills, with_choices);
}

Segments Segments::Batch(int64_t batch_rows, TensorRng& rng) const {
  const at::Tensor chosen = at::searchsorted(
      sampling_cdf, rng.Uniform({(batch_rows + kSteps - 1) / kSteps}) * sampling_cdf[-1]);
  // As rows of a matrix, which are far quicker to gather than along a middle axis.
  const at::Tensor rows =
      (at::arange(kSteps + 1).unsqueeze(1) * sampling_cdf.size(0) + chosen).flatten();
  Segments batch;
  for (const auto member : kMembers) {
    if (!(this->*member).defined()) continue;
    batch.*member =
        (this->*member).flatten(0, 1).index_select(0, rows).unflatten(0, {kSteps + 1, -1});
  }
  return batch;
}

}  // namespace empower
