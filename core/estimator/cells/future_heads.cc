#include "core/estimator/cells/future_heads.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "lib/nn/kernels.h"
#include "lib/nn/lanes.h"
#include "lib/nn/runtime.h"

namespace empower {
namespace {

using kernels::Layout;

// Skills are shared out in this many fixed groups, so any number of cores gives the same bits.
constexpr int64_t kGroups = 4;

const float* Values(const at::Tensor& tensor) { return tensor.const_data_ptr<float>(); }

// Works out one skill's softmax at a time, in memory of its own.
class Head {
 public:
  Head(const at::Tensor& heads, int64_t states)
      : skills(heads.size(0)),
        rows(states),
        size(heads.size(1)),
        cells(heads.size(2)),
        hidden(at::empty({rows, size})),
        sums_(rows) {}

  // out [rows, cells] = softmax(in [rows, size] heads[skill] + log_reach)
  void Softmax(const float* in, const at::Tensor& heads, int64_t skill, const at::Tensor& log_reach,
               float* out) {
    kernels::Multiply(in, Values(heads) + (skill * size * cells), out, rows, size, cells);
    kernels::Add(out, Values(log_reach), out, rows * cells);
    kernels::LogSumExp(out, rows, cells, sums_.data(), out);
  }

  void Futures(const SkillView& view, int64_t skill, float* out);

  int64_t skills;
  int64_t rows;
  int64_t size;
  int64_t cells;
  at::Tensor hidden;

 private:
  std::vector<float> sums_;
};

[[EMPOWER_VECTORISED]] void MixMoves(const Head& head, const SkillView& view, int64_t skill) {
  const int64_t moves = view.hidden.size(1);
  const int64_t size = head.size;
  const float* weights = Values(view.policy) + (skill * moves);
  const float* each = Values(view.hidden);
  auto* mixed = head.hidden.data_ptr<float>();
  std::fill_n(mixed, head.rows * size, 0);
  // Most weights are 0. Listing the others first spares a branch that could not be predicted.
  std::vector<int64_t> used(moves);
  for (int64_t row = 0; row < head.rows; ++row) {
    int64_t count = 0;
    for (int64_t move = 0; move < moves; ++move) {
      used[count] = move;
      count += weights[move] != 0 ? 1 : 0;
    }
    for (const int64_t move : std::span(used).first(count)) {
      const float weight = weights[move];
#pragma omp simd
      for (int64_t j = 0; j < size; ++j) mixed[j] += weight * each[(move * size) + j];
    }
    weights += head.skills * moves;
    each += moves * size;
    mixed += size;
  }
}

void Head::Futures(const SkillView& view, int64_t skill, float* out) {
  MixMoves(*this, view, skill);
  Softmax(Values(hidden), view.heads, skill, view.log_reach, out);
}

// Turns `futures` from V into G, and `q` into the gradient by its logits. Returns the error.
[[EMPOWER_VECTORISED]] float Compare(const Head& head, const LoggedSteps& steps, int64_t skill,
                                     float* futures, float* q) {
  constexpr float kNegligible = 1e-12F;  // Tinier numbers would soon be slow to work with.
  const int64_t cells = head.cells;
  const float* traces = Values(steps.trace) + skill;
  const float* weights = Values(steps.weight) + skill;
  const float* discounts = Values(steps.discount);
  const float* arrivals = Values(steps.arrival);
  float error = 0;
  for (int64_t row = head.rows - 1; row >= 0; --row) {
    float* target = futures + (row * cells);
    const float* after = row + steps.stride < head.rows ? target + (steps.stride * cells) : target;
    const float* arrival = arrivals + (row * cells);
    float* gradient = q + (row * cells);
    const float trace = traces[row * head.skills];
    const float weight = weights[row * head.skills];
    const float discount = discounts[row];
    error += kernels::Sum(cells, [=](int64_t j) EMPOWER_INLINE {
      const float later = target[j] + (trace * (after[j] - target[j]));
      target[j] = arrival[j] + (discount * (later - arrival[j]));
      const float gap = gradient[j] - target[j];
      const float kept = std::abs(weight * gap) < kNegligible ? 0 : gap;
      gradient[j] = weight * kept;
      return gradient[j] * kept;
    });
  }
  return error;
}

}  // namespace

at::Tensor SkillFutures(const SkillView& view) {
  Head head(view.heads, view.hidden.size(0));
  const at::Tensor futures = at::empty({head.skills, head.rows, head.cells});
  for (int64_t skill = 0; skill < head.skills; ++skill)
    head.Futures(view, skill, futures.data_ptr<float>() + (skill * head.rows * head.cells));
  return futures;
}

FutureGradients TemporalDifferences(const at::Tensor& heads, const LoggedSteps& steps,
                                    const SkillView& next) {
  const at::Tensor of_heads = at::empty(heads.sizes());
  const at::Tensor of_hidden = at::zeros({kGroups, steps.hidden.size(0), heads.size(1)});
  std::vector<double> errors(kGroups);
  ShareOut(kGroups, [&](int64_t group) {
    Head head(heads, steps.hidden.size(0));
    const at::Tensor scratch = at::empty({2, head.rows, head.cells});
    auto* futures = scratch.data_ptr<float>();
    float* q = futures + (head.rows * head.cells);
    auto* back = head.hidden.data_ptr<float>();
    float* sum = of_hidden.data_ptr<float>() + (group * head.rows * head.size);
    for (int64_t skill = group; skill < head.skills; skill += kGroups) {
      const int64_t offset = skill * head.size * head.cells;
      head.Futures(next, skill, futures);
      head.Softmax(Values(steps.hidden), heads, skill, steps.log_reach, q);
      errors[group] += Compare(head, steps, skill, futures, q);
      kernels::Multiply(Values(steps.hidden), Layout::kTransposed, q, Layout::kAsStored,
                        of_heads.data_ptr<float>() + offset, head.size, head.rows, head.cells);
      kernels::Multiply(q, Layout::kAsStored, Values(heads) + offset, Layout::kTransposed, back,
                        head.rows, head.cells, head.size);
      kernels::Add(sum, back, sum, head.rows * head.size);
    }
  });
  return {.of_heads = of_heads,
          .of_hidden = of_hidden.sum(0),
          .error = std::accumulate(errors.begin(), errors.end(), 0.0)};
}

}  // namespace empower
