#include "cli/compare.h"

#include <algorithm>

#include "cli/inputs.h"
#include "cli/methods.h"
#include "cli/study.h"
#include "core/estimator/training.h"
#include "lib/base/json.h"
#include "lib/base/threads.h"
#include "lib/report/comparison_pictures.h"
#include "lib/report/comparison_report.h"
#include "lib/report/page.h"
#include "services/learner/run_folder.h"
#include "services/replay/journal.h"
#include "services/replay/offline_data.h"

namespace empower {
namespace {

constexpr int64_t kMaxVisits = 50'000;  // Kept of each run.

// What the runs of a study have in common.
struct Common {
  fs::path store;  // An empty replay store with the dataset's scores.
  std::string data_id;
  std::string model_id;
};

// The store marks a folder as a study's.
absl::Status CheckFolder(const RunCommand& shared, const fs::path& store) {
  const fs::path out = shared.run.out;
  if (fs::exists(RunFolder(out).identity()))
    return Refused(out.string(), " holds a single run. Choose another --out");
  if (fs::exists(store) || shared.overwrite) return absl::OkStatus();
  for (const char* name : {"report.html", "curves.csv", "comparison.json"}) {
    if (!fs::exists(out / name)) continue;
    return Refused((out / name).string(),
                   " is not from a study. Choose another --out, or pass --overwrite to replace it");
  }
  return absl::OkStatus();
}

// `train` would extend a model that runs already depend on.
absl::Status TrainOwnModel(const RunCommand& shared, bool in_use, const std::stop_token& stop) {
  if (in_use && !shared.overwrite && fs::exists(shared.model_path())) {
    ASSIGN_OR_RETURN(const Settings settings,
                     shared.run.settings.Resolve("", ContinuationOf(shared.model_path()).defaults));
    ASSIGN_OR_RETURN(const Model model, Model::Load(shared.model_path(), "cpu"));
    RETURN_IF_ERROR(CheckResumable(
        shared.run.out, {{"estimator.updates", absl::StrCat(model.info().updates_done)}},
        {{"estimator.updates", absl::StrCat(settings.estimator.updates)}}));
  }
  return RunStage(shared.Training(), stop);
}

absl::StatusOr<Common> PrepareCommon(const RunCommand& shared, const World& world,
                                     const std::stop_token& stop) {
  const fs::path store = fs::path(shared.run.out) / "scores.sqlite";
  RETURN_IF_ERROR(CheckFolder(shared, store));
  const std::string known_id = shared.overwrite ? "" : Journal::DataIdOf(store);
  ASSIGN_OR_RETURN(const Dataset data,
                   LoadDatasetFor(&world, shared.data, shared.reading, known_id, stop));
  if (shared.model.empty()) RETURN_IF_ERROR(TrainOwnModel(shared, fs::exists(store), stop));
  ASSIGN_OR_RETURN(const PlacedModel placed,
                   LoadModelFor(shared.run.env, shared.model_path(), shared.run.device));
  if (shared.overwrite || !fs::exists(store))
    RETURN_IF_ERROR(CheckKnows(placed.model, shared.model_path(), data.observations));
  if (shared.overwrite) fs::remove(store);
  Common common{.store = store, .data_id = data.Id(), .model_id = placed.model.id()};
  ASSIGN_OR_RETURN(Journal journal,
                   Advising("choose another --out, or pass --overwrite",
                            Journal::Open(store, common.data_id, common.model_id)));
  const auto score = [&](const Matrix& states) -> absl::StatusOr<std::vector<float>> {
    RETURN_IF_ERROR(CheckNotStopped(stop));
    return placed.model.Empowerment(states);
  };
  RETURN_IF_ERROR(journal.Scores([&] { return ScoreDataset(data, score); }).status());
  return common;
}

absl::StatusOr<RunRecord> RecordOf(const PlannedRun& run, const Common& common,
                                   const WorldSpec& world) {
  const RunFolder folder(run.folder);
  ASSIGN_OR_RETURN(const TensorFile checkpoint, folder.checkpoint().Load());
  ASSIGN_OR_RETURN(const History history, History::Load(checkpoint));
  ASSIGN_OR_RETURN(const RunSummary summary, folder.Summary());
  RunRecord record{.seed = run.seed, .seconds = summary.seconds};
  for (const auto& [update, row] : history.rows) {
    if (!row.contains("success")) continue;
    record.curve[update] = {.env_steps = row.at("env_steps"),
                            .success = row.at("success"),
                            .episodes = run.settings.run.evaluation_episodes};
  }
  record.curve[summary.updates] = {.env_steps = static_cast<double>(summary.env_steps),
                                   .success = summary.success,
                                   .episodes = summary.episodes};

  if (!fs::exists(folder.replay()))
    return Refused(folder.replay().string(), " is missing, so the run's visits are unknown");
  ASSIGN_OR_RETURN(Journal journal,
                   Journal::Open(folder.replay(), common.data_id, common.model_id));
  const int64_t stride = 1 + (summary.env_steps / kMaxVisits);
  int64_t seen = 0;
  RETURN_IF_ERROR(journal.Read([&](const Changes& changes) {
    for (const Chunk& chunk : changes.chunks) {
      const Matrix rows{.columns = world.observation_size, .values = chunk.observations};
      for (int64_t row = 1; row < rows.rows(); ++row) {
        if (seen++ % stride == 0) record.visits.push_back(world.PositionOf(rows.Row(row)));
      }
    }
    return absl::OkStatus();
  }));
  record.coverage = CoverageOf(record.visits, world.plan.cells);
  return record;
}

absl::StatusOr<Result> Report(const CompareCommand& command, const WorldSpec& world,
                              const std::vector<MethodRecord>& methods) {
  const fs::path out = command.shared.run.out;
  const ComparisonReport report{.plan = world.plan, .methods = methods, .level = command.level};
  const std::string curves = DrawCurves(methods);
  const std::string visits = DrawVisits(world.plan, methods);
  Page page("Methods compared on " + world.name);
  page.AddFacts({{"Dataset", command.shared.data},
                 {"Model", command.shared.model_path()},
                 {"Runs", "METHOD/seed-N, each with its settings and its own report"}});
  page.AddPicture("Learning",
                  "A point at 0 steps is the agent after learning from the offline data alone.",
                  curves);
  std::string text;
  for (const Table& table : report.Tables()) {
    page.AddTable(table);
    absl::StrAppend(&text, table.Markdown(), "\n");
  }
  page.AddPicture("Exploration",
                  "Where each method spent its steps, from 1/100 (purple) to 100 times (yellow) an "
                  "even spread.",
                  visits);
  const std::string json = report.ToJson();
  for (const auto& [name, contents] :
       {std::pair("curves.png", curves), std::pair("visits.png", visits),
        std::pair("curves.csv", report.ToCsv()), std::pair("comparison.json", json + "\n"),
        std::pair("report.html", page.Html())}) {
    RETURN_IF_ERROR(WriteFile(out / name, contents));
  }
  return Result{.json = json,
                .text = absl::StrCat(text, "The curves and maps are in ",
                                     (out / "report.html").string(), "\n")};
}

}  // namespace

void CompareCommand::Declare(Flags& flags) {
  flags.Required("--env", shared.run.env, EnvHelp());
  flags.Required("--out", shared.run.out, "The study's folder");
  flags.Optional("--methods", methods, absl::StrCat("Separated by commas, each ", kMethodHelp));
  flags.Number("--seeds", seeds, 1, 1000, "How many, counting from --seed");
  flags.Number("--parallel", parallel, 1, 1024,
               "Runs at a time (default: one for each core, up to 8)");
  flags.Fraction("--level", level, "The success for which the steps needed are reported");
  shared.DeclareInputs(flags);
  shared.run.DeclareShared(flags);
  flags.Switch("--kubernetes", kubernetes,
               "Print the runs as Kubernetes Jobs instead of running them");
  image = "empower:" EMPOWER_VERSION;
  flags.Optional("--image", image, "The Jobs' image");
  flags.Optional("--claim", claim, "Their volume claim, whose root stands for this folder");
}

absl::StatusOr<Result> CompareCommand::Run(const std::stop_token& stop) const {
  ASSIGN_OR_RETURN(const std::vector<PlannedRun> runs, PlanRuns(*this));
  if (kubernetes) {
    ASSIGN_OR_RETURN(const std::string jobs, JobsFor(*this, runs));
    return Result{.json = jobs, .text = jobs + "\n"};
  }
  ASSIGN_OR_RETURN(const World* world, FindWorld(shared.run.env));
  ASSIGN_OR_RETURN(const OutputLock lock,
                   OutputLock::Take(fs::path(shared.run.out) / "comparison.json"));
  ASSIGN_OR_RETURN(const Common common, PrepareCommon(shared, *world, stop));
  RETURN_IF_ERROR(CompleteRuns(*this, runs, common.store, stop));

  std::vector<MethodRecord> records;
  for (const PlannedRun& run : runs) {
    RETURN_IF_ERROR(CheckNotStopped(stop));
    if (run.seed == shared.run.seed) records.push_back({.name = run.method});
    ASSIGN_OR_RETURN(RunRecord record, RecordOf(run, common, world->spec()));
    std::ranges::find(records, run.method, &MethodRecord::name)->runs.push_back(std::move(record));
  }
  return Report(*this, world->spec(), records);
}

}  // namespace empower
