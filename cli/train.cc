#include "cli/train.h"

#include <absl/strings/str_format.h>

#include "cli/inputs.h"
#include "lib/base/json.h"

namespace empower {

void TrainCommand::Declare(Flags& flags) {
  flags.Required("--data", data, "An .npz dataset in OGBench's format");
  flags.Required("--out", out, "The .safetensors model to write");
  DeclareTraining(flags);
}

void TrainCommand::DeclareTraining(Flags& flags) {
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
  ASSIGN_OR_RETURN(const Dataset dataset, LoadDatasetFor(world, data));
  TrainingJob job{.settings = resolved.estimator,
                  .env = env,
                  .seed = static_cast<uint64_t>(seed),
                  .device = device,
                  .out = out,
                  .overwrite = overwrite,
                  .on_report = observer};
  if (steps > 0) job.settings.updates = steps;
  if (world != nullptr) job.position_columns = world->spec().position_columns;
  return TrainModel(dataset, job, stop);
}

absl::StatusOr<Result> TrainCommand::Run(const std::stop_token& stop) const {
  ASSIGN_OR_RETURN(const Model model, Train([](const TrainingReport&) {}, stop));
  const ModelInfo& info = model.info();
  std::string text = absl::StrFormat("%s: model %s after %d updates, mean Ê %.3f nats\n", out,
                                     model.id(), info.updates_done, info.mean_empowerment);
  if (info.mean_empowerment < 0.05) {
    text +=
        "That is about zero: the data shows no control over the future, or training ended "
        "before the skills came apart (try more --steps).\n";
  }
  return Result{.json = Json{{"model_id", model.id()},
                             {"updates", info.updates_done},
                             {"mean_empowerment", info.mean_empowerment}}
                            .dump(),
                .text = text};
}

}  // namespace empower
