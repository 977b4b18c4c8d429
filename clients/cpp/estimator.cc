#include "empower/estimator.h"

#include <stdexcept>

#include "core/estimator/model.h"

namespace empower {
namespace {

template <typename T>
T ValueOrThrow(absl::StatusOr<T> result) {
  if (result.ok()) return *std::move(result);
  const std::string message(result.status().message());
  if (absl::IsInvalidArgument(result.status())) throw std::invalid_argument(message);
  throw std::runtime_error(message);
}

Matrix RowsOf(std::span<const float> values, int64_t width, const char* what = "states") {
  if (std::ssize(values) % width != 0) {
    throw std::invalid_argument(
        absl::StrCat(values.size(), " values are not whole ", what, " of ", width));
  }
  return {.columns = width, .values = {values.begin(), values.end()}};
}

}  // namespace

Estimator::Estimator(const std::filesystem::path& model_file)
    : model_(std::make_shared<Model>(ValueOrThrow(Model::Load(model_file)))) {}

std::vector<float> Estimator::Empowerment(std::span<const float> states) const {
  return ValueOrThrow(model_->Empowerment(RowsOf(states, observation_size())));
}

std::vector<bool> Estimator::OutOfDistribution(std::span<const float> states) const {
  const Matrix rows = RowsOf(states, observation_size());
  std::vector<bool> outside(rows.rows());
  for (int64_t row = 0; row < rows.rows(); ++row)
    outside[row] = model_->IsOutOfDistribution(rows.Row(row));
  return outside;
}

std::vector<float> Estimator::SkillActions(std::span<const float> states, int64_t skill) const {
  const Matrix rows = RowsOf(states, observation_size());
  return ValueOrThrow(model_->SkillActions(rows, std::vector<int64_t>(rows.rows(), skill))).values;
}

std::vector<float> Estimator::EmpowermentAfter(std::span<const float> states,
                                               std::span<const float> actions,
                                               int64_t steps) const {
  return ValueOrThrow(model_->EmpowermentAfter(RowsOf(states, observation_size()),
                                               RowsOf(actions, action_size(), "actions"), steps));
}

std::vector<float> Estimator::BestActions(std::span<const float> states, int64_t steps) const {
  return ValueOrThrow(model_->BestActions(RowsOf(states, observation_size()), steps)).values;
}

const std::string& Estimator::id() const { return model_->id(); }
int64_t Estimator::observation_size() const { return model_->info().observation_size; }
int64_t Estimator::action_size() const { return model_->info().action_size; }
int64_t Estimator::skills() const { return model_->info().settings.skills; }
double Estimator::mean_empowerment() const { return model_->info().mean_empowerment; }

}  // namespace empower
