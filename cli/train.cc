#include "cli/train.h"

#include <absl/strings/str_format.h>

#include <iostream>

#include "cli/inputs.h"
#include "lib/base/json.h"
#include "lib/data/roles.h"

namespace empower {

void TrainCommand::Declare(Flags& flags) {
  flags.Required("--data", data, kDataHelp);
  flags.Required("--out", out, "The .safetensors model to write");
  DeclareTraining(flags);
}

void TrainCommand::DeclareTraining(Flags& flags) {
  DeclareReading(flags, reading);
  flags.Optional("--future", future,
                 "The columns that count as the future: x,y or 0-2 (default: all)");
  flags.Optional("--env", env, "Where the data is from, which says what its positions are");
  flags.Number("--steps", steps, 1, 10'000'000'000, "Updates (default: estimator.updates)");
  flags.Seed(seed);
  flags.Device(device);
  flags.Overwrite(overwrite);
  settings.Declare(flags);
}

absl::StatusOr<Model> TrainCommand::Train(const TrainingObserver& observer,
                                          const std::stop_token& stop) const {
  ASSIGN_OR_RETURN(const Settings resolved, settings.Resolve());
  ASSIGN_OR_RETURN(const World* world, OptionalWorld(env));
  ASSIGN_OR_RETURN(const Dataset dataset, LoadDatasetFor(world, data, reading, stop));
  if (world == nullptr) {
    for (const std::string& note : dataset.notes) std::cerr << data << ": " << note << '\n';
  }
  TrainingJob job{.settings = resolved.estimator,
                  .env = world != nullptr ? world->spec().name : "",
                  .seed = static_cast<uint64_t>(seed),
                  .device = device,
                  .out = out,
                  .overwrite = overwrite,
                  .on_report = observer};
  if (steps > 0) job.settings.updates = steps;
  if (world != nullptr) job.position_columns = world->spec().position_columns;
  if (!future.empty()) {
    std::vector<std::string> names = dataset.observation_names;
    names.resize(dataset.observations.columns);
    ASSIGN_OR_RETURN(job.position_columns, Within("--future", ParseColumns(future, names)));
    job.settings.future = "position";
  }
  return TrainModel(dataset, job, stop);
}

absl::StatusOr<Result> TrainCommand::Run(const std::stop_token& stop) const {
  ASSIGN_OR_RETURN(const Model model, Train([](const TrainingReport&) {}, stop));
  const ModelInfo& info = model.info();
  std::string text = absl::StrFormat("%s: model %s after %d updates, mean Ê %.3f nats\n", out,
                                     model.id(), info.updates_done, info.mean_empowerment);
  if (!info.found_control) {
    text +=
        "The data shows no control: its actions have no effect on the next state that stands out "
        "from chance. If they should, check that each action is on the row of the state in which "
        "it was taken, or record more, with more varied actions.\n";
  } else if (info.mean_empowerment < 0.05) {
    text +=
        "That is about zero: the data shows no control over the future, or training ended "
        "before the skills came apart (try more --steps).\n";
  }
  return Result{.json = Json{{"model_id", model.id()},
                             {"updates", info.updates_done},
                             {"mean_empowerment", info.mean_empowerment},
                             {"found_control", info.found_control}}
                            .dump(),
                .text = text};
}

}  // namespace empower
