#pragma once

#include <cstdint>
#include <string>

#include "app/result.h"
#include "core/estimator/model.h"
#include "lib/analysis/skill_check.h"

namespace empower {

struct CheckRequest {
  std::string model;
  std::string env;
  int64_t steps = 300;
  int64_t repeats = 4;
  int64_t seed = 0;
  std::string device = "auto";
  std::string out = "skills.png";
  bool floor_cells = false;
  bool summary_only = false;

  absl::StatusOr<Result> Run(const std::stop_token& stop) const;
};

// Their futures are the model's cells, if it has any.
Skills SkillsOf(const Model& model);

}  // namespace empower
