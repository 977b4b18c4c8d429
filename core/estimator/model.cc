#include "core/estimator/model.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>

#include "core/estimator/cells/cell_networks.h"
#include "core/estimator/cells/state_table.h"
#include "core/estimator/gaussian/networks.h"
#include "core/estimator/lookahead.h"
#include "lib/base/threads.h"
#include "lib/nn/runtime.h"

namespace empower {
namespace {

std::shared_ptr<Estimate> BlankEstimate(const ModelInfo& info, at::Device device) {
  TensorRng rng(0, device);
  if (info.settings.is_gaussian()) return std::make_shared<GaussianNetworks>(info, rng);
  if (info.layout.states > 0) return std::make_shared<StateTable>(info);
  return std::make_shared<CellNetworks>(info, rng);
}

constexpr int64_t kBestActionSteps = 5;
constexpr int64_t kMostHeldSteps = 16;

// Joins what `answer(first, rows)` gives for each slice, `width` values a row, on all cores.
absl::StatusOr<std::vector<float>> InSlices(int64_t rows, int64_t size, int64_t width,
                                            const auto& answer,
                                            const std::function<bool()>& abandoned = nullptr) {
  std::vector<float> values(rows * width);
  RETURN_IF_ERROR(ParallelFor((rows + size - 1) / size, AvailableCores(), [&](int64_t slice) {
    if (abandoned && abandoned()) return absl::CancelledError("the caller has gone");
    const int64_t first = slice * size;
    std::ranges::copy(answer(first, std::min(size, rows - first)),
                      values.begin() + (first * width));
    return absl::OkStatus();
  }));
  return values;
}

}  // namespace

absl::StatusOr<Model> Model::Load(const fs::path& path, std::string_view device) {
  RETURN_IF_ERROR(DeviceFor({}, device).status());  // Not the file's fault, so without its name.
  ASSIGN_OR_RETURN(const TensorFile file, TensorFile::Load(path, kModelFormat));
  return Within(path.string(), FromFile(file, device));
}

absl::StatusOr<Model> Model::FromFile(const TensorFile& file, std::string_view device) {
  Model model;
  ASSIGN_OR_RETURN(model.info_, ModelInfo::Load(file));
  ASSIGN_OR_RETURN(const at::Device chosen, DeviceFor(model.info_.settings, device));
  model.estimate_ = BlankEstimate(model.info_, chosen);
  NamedTensors tensors;
  model.estimate_->Name(tensors);
  RETURN_IF_ERROR(RestoreTensors(file, tensors));
  ASSIGN_OR_RETURN(model.lookahead_, Lookahead::Load(file, model.info_, *model.estimate_));
  TensorFile used;
  SaveTensors(tensors, used);
  model.id_ = used.Id();
  model.file_ = std::make_shared<TensorFile>(file);
  return model;
}

int64_t Model::slice_states() const { return estimate_->slice_states(); }

absl::Status Model::CheckWidth(const Matrix& states) const {
  if (states.columns == info_.observation_size) return absl::OkStatus();
  return Invalid("states have ", states.columns, " values each; this model takes ",
                 info_.observation_size);
}

std::vector<float> Model::Score(std::span<const float> states) const {
  if (states.empty()) return {};
  const SerialInference serial;
  return ToVector(estimate_->Empowerment(View(states, info_.observation_size)));
}

absl::StatusOr<std::vector<float>> Model::Empowerment(const Matrix& states,
                                                      int64_t first_row) const {
  RETURN_IF_ERROR(CheckWidth(states));
  ASSIGN_OR_RETURN(std::vector<float> values,
                   InSlices(states.rows(), slice_states(), 1, [&](int64_t first, int64_t rows) {
                     return Score(states.Rows(first, rows));
                   }));
  RETURN_IF_ERROR(CheckResults(values, 1, first_row));
  return values;
}

absl::StatusOr<Matrix> Model::SkillActions(const Matrix& states,
                                           const std::vector<int64_t>& skills) const {
  RETURN_IF_ERROR(CheckWidth(states));
  if (std::ssize(skills) != states.rows()) {
    return Invalid("there are ", skills.size(), " skills for ", states.rows(), " states");
  }
  for (size_t i = 0; i < skills.size(); ++i) {
    if (skills[i] < 0 || skills[i] >= info_.settings.skills) {
      return Invalid("skills[", i, "] is ", skills[i], "; this model's go from 0 to ",
                     info_.settings.skills - 1);
    }
  }
  Matrix result{.columns = info_.action_size};
  if (skills.empty()) return result;
  const SerialInference serial;
  result.values = ToVector(estimate_->SkillActions(View(states), at::tensor(skills)));
  RETURN_IF_ERROR(CheckResults(result.values, result.columns));
  return result;
}

absl::Status Model::CheckLooksAhead(int64_t steps) const {
  if (steps < 0 || steps > kMostHeldSteps)
    return Invalid("steps is ", steps, "; an action is held for 1 to ", kMostHeldSteps);
  if (lookahead_ != nullptr && (steps <= 1 || lookahead_->holds_actions())) return absl::OkStatus();
  if (lookahead_ != nullptr && info_.layout.states > 0)
    return Invalid("steps is ", steps, ", but this model is a table, which looks one step ahead");
  return Refused(
      "this model is from an earlier release, which did not learn where actions lead. Train it "
      "again with --overwrite, or extend its training");
}

absl::StatusOr<std::vector<float>> Model::EmpowermentAfter(const Matrix& states,
                                                           const Matrix& actions,
                                                           int64_t steps) const {
  RETURN_IF_ERROR(CheckLooksAhead(steps));
  RETURN_IF_ERROR(CheckWidth(states));
  if (actions.columns != info_.action_size)
    return Invalid("actions have ", actions.columns, " values each; this model takes ",
                   info_.action_size);
  if (actions.rows() != states.rows())
    return Invalid("there are ", actions.rows(), " actions for ", states.rows(), " states");
  ASSIGN_OR_RETURN(
      std::vector<float> values,
      InSlices(states.rows(), slice_states(), 1, [&](int64_t first, int64_t rows) {
        const SerialInference serial;
        const at::Tensor taken = View(actions).narrow(0, first, rows);
        return ToVector(lookahead_->After(*estimate_, View(states).narrow(0, first, rows), taken,
                                          std::max<int64_t>(steps, 1)) +
                        NanIfBad(taken).squeeze(1));
      }));
  const auto bad = std::ranges::find_if(values, [](float value) { return std::isnan(value); });
  if (bad == values.end()) return values;
  const int64_t row = bad - values.begin();
  RETURN_IF_ERROR(CheckResults(Score(states.Row(row)), 1, row));
  return Invalid(
      "actions[", row,
      "] is not finite, is not among the data's discrete actions, or leads far beyond the data");
}

absl::StatusOr<Matrix> Model::BestActions(const Matrix& states, int64_t steps,
                                          const std::function<bool()>& abandoned) const {
  RETURN_IF_ERROR(CheckLooksAhead(steps));
  RETURN_IF_ERROR(CheckWidth(states));
  if (steps == 0) steps = lookahead_->holds_actions() ? kBestActionSteps : 1;
  Matrix best{.columns = info_.action_size};
  // The search tries several actions for each of a state's action columns at once.
  const int64_t slice = std::max<int64_t>(16 / best.columns, 1);
  ASSIGN_OR_RETURN(best.values, InSlices(
                                    states.rows(), slice, best.columns,
                                    [&](int64_t first, int64_t rows) {
                                      const SerialInference serial;
                                      return ToVector(lookahead_->BestActions(
                                          *estimate_, View(states).narrow(0, first, rows), steps));
                                    },
                                    abandoned));
  RETURN_IF_ERROR(CheckResults(best.values, best.columns));
  return best;
}

Matrix Model::Cells(const Matrix& states) const {
  const SerialInference serial;
  const at::Tensor shares = estimate_->Cells(View(states));
  return {.columns = shares.size(1), .values = ToVector(shares)};
}

bool Model::IsOutOfDistribution(std::span<const float> state) const {
  return !info_.support.Contains(state) || estimate_->Lacks(state);
}

absl::Status CheckResults(std::span<const float> results, int64_t width, int64_t first_row) {
  const auto bad = std::ranges::find_if(results, [](float value) { return std::isnan(value); });
  if (bad == results.end()) return absl::OkStatus();
  return Invalid("states[", first_row + ((bad - results.begin()) / width),
                 "] has a value that is not finite or far too large for this model");
}

}  // namespace empower
