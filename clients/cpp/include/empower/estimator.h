#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace empower {

class Model;

// A model from `empower train`, in this process. Thread-safe and cheap to copy.
//
// States are raw observations, one after another. Bad input throws std::invalid_argument and any
// other failure std::runtime_error, so that users need none of this library's dependencies'
// headers.
class Estimator {
 public:
  explicit Estimator(const std::filesystem::path& model_file);

  // Ê of each state, in nats. Large inputs use all cores.
  std::vector<float> Empowerment(std::span<const float> states) const;
  // For each state, whether it is so far outside the training data that its Ê means little.
  std::vector<bool> OutOfDistribution(std::span<const float> states) const;
  // One skill's action in each state, one after another, in the training data's units.
  std::vector<float> SkillActions(std::span<const float> states, int64_t skill) const;
  // The Ê to expect after each state's action; if it is held for more `steps`, the mean after each.
  std::vector<float> EmpowermentAfter(std::span<const float> states, std::span<const float> actions,
                                      int64_t steps = 1) const;
  // For each state, the action for which that is highest. 0 steps means 5, or 1 for a table.
  std::vector<float> BestActions(std::span<const float> states, int64_t steps = 0) const;

  const std::string& id() const;
  int64_t observation_size() const;
  int64_t action_size() const;
  int64_t skills() const;
  double mean_empowerment() const;

 private:
  std::shared_ptr<const Model> model_;
};

}  // namespace empower
