#include "app/estimates/train.h"

#include <absl/strings/match.h>
#include <absl/strings/str_format.h>

#include "app/estimates/model_report.h"
#include "app/inputs.h"
#include "lib/base/json.h"
#include "lib/base/progress.h"
#include "lib/logs/roles.h"

namespace empower {

absl::StatusOr<Model> TrainRequest::Train(const TrainingObserver& observer,
                                          const std::stop_token& stop, const Dataset* read) const {
  const Continuation earlier = overwrite ? Continuation() : ContinuationOf(out);
  ASSIGN_OR_RETURN(const Settings resolved, settings.Resolve("", earlier.defaults));
  ASSIGN_OR_RETURN(const World* world, OptionalWorld(env));
  Dataset own;
  if (read == nullptr) {
    ASSIGN_OR_RETURN(own, LoadDatasetFor(world, data, reading, earlier.data_id, stop));
    read = &own;
  }
  if (const int64_t found = std::ssize(read->dead_ends);
      earlier.former_dead_ends.value_or(found) != found && read->Id() == earlier.data_id) {
    DataOptions as_before = reading;
    as_before.rules = Rules::kFormer;
    ASSIGN_OR_RETURN(own, LoadDatasetFor(world, data, as_before, "", stop));
    read = &own;
  }
  const Dataset& dataset = *read;
  if (world == nullptr) {
    for (const std::string& note : dataset.notes) Tell(absl::StrCat(NameOf(data), ": ", note));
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

absl::StatusOr<Result> TrainRequest::Run(const std::stop_token& stop) const {
  if (!report.empty() && !absl::EndsWithIgnoreCase(report, ".html"))
    return Invalid("--report is '", report, "'; the name must end in .html");
  ASSIGN_OR_RETURN(const Model model, Train([](const TrainingReport&) {}, stop));
  if (!report.empty()) {
    ASSIGN_OR_RETURN(const std::string page, ModelReport(model, data, reading.observations, stop));
    RETURN_IF_ERROR(WriteFile(report, page));
  }
  return Describe(model);
}

Result TrainRequest::Describe(const Model& model) const {
  const ModelInfo& info = model.info();
  const Verdict& verdict = info.verdict;
  std::string text = absl::StrFormat("%smodel %s after %d updates, mean Ê %.3f nats\n",
                                     out.empty() ? "" : out + ": ", model.id(), info.updates_done,
                                     info.mean_empowerment);
  for (const auto& [question, answer] : ModelFacts(info))
    absl::StrAppendFormat(&text, "  %-34s %s\n", question, answer);
  const std::string problems = verdict.Problems();
  if (!problems.empty()) absl::StrAppend(&text, "Do not trust this model. ", problems, "\n");
  return Result{.json = Json{{"model_id", model.id()},
                             {"updates", info.updates_done},
                             {"mean_empowerment", info.mean_empowerment},
                             {"found_control", verdict.control},
                             {"prediction", verdict.prediction},
                             {"drift", verdict.drift},
                             {"trusted", problems.empty()},
                             {"dead_ends", info.dead_ends},
                             {"future_columns", info.layout.future_columns}}
                            .dump(),
                .text = text};
}

}  // namespace empower
