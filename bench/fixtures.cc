#include "bench/fixtures.h"

#include "core/estimator/training.h"
#include "lib/base/threads.h"
#include "lib/collect/collect.h"

namespace empower {

const Dataset& AntData() {
  static const Dataset kData = [] {
    const World& world = *FindWorld("antmaze-medium").value();
    const CollectOptions options{.kind = "navigate", .episodes = 12, .threads = AvailableCores()};
    return Collect(world, LoadExpert(world, world.expert_weights()).value(), options, {})
        .value()
        .dataset;
  }();
  return kData;
}

Settings Preset(const std::string& name) {
  const SettingsSource gaussian{.assignments = {"estimator.model=gaussian"}};
  return (name == "gaussian" ? gaussian : SettingsSource{.preset = name}).Resolve().value();
}

Model BareModel(const std::string& preset) {
  TrainingJob job{.settings = Preset(preset).estimator, .position_columns = {0, 1}};
  job.settings.updates = job.settings.behaviour_updates = 1;
  return TrainModel(AntData(), job, {}).value();
}

}  // namespace empower
