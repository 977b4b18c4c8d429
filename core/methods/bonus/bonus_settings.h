#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/replay/batch.h"
#include "lib/base/settings.h"

namespace empower {

// Of the empowerment bonus, which any method may have.
struct BonusSettings {
  std::optional<double> weight;
  double pull = 0.2;  // For an automatic weight: its gradient's norm over the critic's.
  double annealing = 0;
  std::string form = "episode";
  int64_t steps = 50;
  std::string source = "empowerment";
  int64_t heads = 1;
  int64_t width = 128;
  int64_t depth = 2;

  bool is_on() const { return weight != 0; }
  void Bind(SettingsTable& table);
  // Asks for its kind of targets.
  void RequestFields(BatchPlan& plan) const;
};

}  // namespace empower
