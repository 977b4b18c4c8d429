#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "core/methods/bonus/bonus_settings.h"
#include "core/methods/crl/crl.h"
#include "core/methods/rnd/rnd.h"
#include "core/methods/supe/supe.h"

namespace empower {

// Every Method.
using Methods = std::tuple<Crl, Rnd, Supe>;

std::vector<std::string> MethodNames();

// What is learned and how. The defaults are the `fast` preset.
struct LearnerSettings {
  std::string method = "crl";
  int64_t width = 256;
  int64_t depth = 3;
  bool standardise = true;
  double position_gain = 2;  // The factor on standardised positions.
  int64_t position_octaves = 3;
  std::string goal = "position";

  int64_t batch_size = 256;
  double online_fraction = 0.5;
  double learning_rate = 6e-4;
  double target_entropy = -0.5;
  double averaging = 0.002;

  BonusSettings bonus;
  Methods methods;

  // The one that `method` names.
  const Method& chosen() const;
  template <typename SomeMethod>
  auto& of(this auto& self) {
    return std::get<SomeMethod>(self.methods);
  }

  int64_t online_rows() const;
  // INVALID_ARGUMENT unless a batch has both online and offline rows.
  absl::Status CheckBatchesAreMixed() const;
  // The rows and fields of each batch.
  BatchPlan PlanBatches(const PolicySpec& policy) const;
  // LearningValuesOf these settings, without those of the methods that are not chosen.
  SettingValues Identity() const;
  void Bind(SettingsTable& table);
};

}  // namespace empower
