#include "core/methods/settings.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <cmath>

namespace empower {

std::vector<std::string> MethodNames() {
  return std::apply([](const auto&... each) { return std::vector{each.name()...}; }, Methods());
}

const Method& LearnerSettings::chosen() const {
  const auto all =
      std::apply([](const auto&... each) { return std::vector<const Method*>{&each...}; }, methods);
  return **std::ranges::find(all, method, &Method::name);
}

int64_t LearnerSettings::online_rows() const {
  return std::llround(online_fraction * static_cast<double>(batch_size));
}

absl::Status LearnerSettings::CheckBatchesAreMixed() const {
  if (online_rows() > 0 && online_rows() < batch_size) return absl::OkStatus();
  return Invalid(method, " needs online and offline rows, but learner.online_fraction is ",
                 online_fraction);
}

BatchPlan LearnerSettings::PlanBatches(const PolicySpec& policy) const {
  BatchPlan plan{.rows = batch_size, .online_rows = online_rows()};
  bonus.RequestFields(plan);
  chosen().RequestFields(*this, policy, plan);
  return plan;
}

SettingValues LearnerSettings::Identity() const {
  SettingValues values = LearningValuesOf(*this);
  std::erase_if(values, [&](const auto& setting) {
    return !setting.first.starts_with("learner.") && !setting.first.starts_with(method + ".");
  });
  return values;
}

void LearnerSettings::Bind(SettingsTable& table) {
  table.Add("learner.method", method, MethodNames(), absl::StrJoin(MethodNames(), " or "));
  table.Add("learner.width", width, {2, 2048}, "units in each hidden layer of actor and critic");
  table.Add("learner.depth", depth, {1, 8}, "their hidden layers");
  table.Add("learner.standardise", standardise, "scale observations by the data's statistics");
  table.Add("learner.position_octaves", position_octaves, {0, 8},
            "frequencies of sine and cosine features of positions");
  table.Add("learner.goal", goal, {"position", "state"}, "what a goal is: position or state");
  table.Add("learner.batch_size", batch_size, {2, 8192}, "rows in an update");
  table.Add("learner.online_fraction", online_fraction, {0, 1}, "share of online rows");
  table.Add("learner.learning_rate", learning_rate, {0, 1}, "Adam's step size");
  table.Add("learner.target_entropy", target_entropy, {-5, 0.69}, "per action dimension");
  table.Add("learner.averaging", averaging, {1e-6, 1},
            "rate of the averaged actor that is evaluated; 1 is none");
  table.AddUnlisted("learner.position_gain", position_gain, {0.01, 100});
  bonus.Bind(table);
  std::apply([&](auto&... each) { (each.Bind(table), ...); }, methods);
}

}  // namespace empower
