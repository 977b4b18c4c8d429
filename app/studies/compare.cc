#include "app/studies/compare.h"

#include <algorithm>

#include "app/inputs.h"
#include "app/runs/run_folder.h"
#include "app/studies/study.h"
#include "core/estimator/training.h"
#include "core/replay/journal.h"
#include "core/replay/offline_data.h"
#include "lib/base/threads.h"
#include "lib/report/comparison_report.h"
#include "lib/report/page.h"
#include "lib/report/pictures.h"

namespace empower {
namespace {

constexpr int64_t kMaxVisits = 50'000;  // Kept of each run.

// The store marks a folder as a study's.
absl::Status CheckFolder(const RunRequest& shared, const fs::path& store) {
  const fs::path out = shared.run.out;
  if (fs::exists(RunFolder(out).identity()))
    return Refused(out.string(), " holds a single run. Choose another --out");
  if (fs::exists(store) || shared.overwrite) return absl::OkStatus();
  for (const char* name : {"report.html", "curves.csv", "comparison.json"}) {
    if (!fs::exists(out / name)) continue;
    return Refused((out / name).string(), " is not from a study. Choose another --out, or ",
                   kPassOverwrite);
  }
  return absl::OkStatus();
}

// `train` would extend a model that runs already depend on.
absl::Status TrainSharedModel(const RunRequest& shared, const Dataset& data, bool in_use,
                              const std::stop_token& stop) {
  if (in_use && fs::exists(shared.model_path())) {
    ASSIGN_OR_RETURN(const Settings settings,
                     shared.run.settings.Resolve("", ContinuationOf(shared.model_path()).defaults));
    ASSIGN_OR_RETURN(const Model model, Model::Load(shared.model_path(), "cpu"));
    RETURN_IF_ERROR(CheckResumable(
        shared.run.out, {{"estimator.updates", absl::StrCat(model.info().updates_done)}},
        {{"estimator.updates", absl::StrCat(settings.estimator.updates)}}));
  }
  return shared.TrainOwnModel(data, stop);
}

absl::StatusOr<SharedInputs> PrepareInputs(const RunRequest& shared, const World& world,
                                           const std::vector<PlannedRun>& runs,
                                           const std::stop_token& stop) {
  SharedInputs inputs{.store = fs::path(shared.run.out) / "scores.sqlite"};
  RETURN_IF_ERROR(CheckFolder(shared, inputs.store));
  const bool has_begun = !shared.overwrite && fs::exists(inputs.store);
  const std::string known_id = has_begun ? Journal::DataIdOf(inputs.store) : "";
  ASSIGN_OR_RETURN(const Dataset data,
                   LoadDatasetFor(&world, shared.data, shared.reading, known_id, stop));
  ScoringModel model;
  if (std::ranges::any_of(runs, &Settings::UsesEstimator, &PlannedRun::settings)) {
    if (shared.model.empty()) RETURN_IF_ERROR(TrainSharedModel(shared, data, has_begun, stop));
    ASSIGN_OR_RETURN(const PlacedModel placed,
                     LoadModelFor(shared.run.env, shared.model_path(), shared.run.device));
    const bool is_known =
        has_begun && std::ranges::any_of(runs, [](const PlannedRun& run) {
          return run.settings.UsesEstimator() && RunFolder(run.folder).HasStarted();
        });
    if (!is_known)
      RETURN_IF_ERROR(CheckKnows(placed.model, shared.model_path(), data.observations));
    model = ScoringWith(placed.model);
  }
  if (shared.overwrite) fs::remove(inputs.store);
  inputs.data_id = data.Id();
  inputs.model_id = model.id;
  ASSIGN_OR_RETURN(Journal journal,
                   Advising("choose another --out, or pass --overwrite",
                            Journal::Open(inputs.store, inputs.data_id, model.id)));
  if (std::ranges::any_of(runs, &PlannedRun::has_bonus))
    RETURN_IF_ERROR(journal.Scores([&] { return ScoreDataset(data, model.score, stop); }).status());
  return inputs;
}

absl::StatusOr<RunRecord> RecordOf(const PlannedRun& run, const std::string& data_id,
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
  ASSIGN_OR_RETURN(Journal journal, Journal::Open(folder.replay(), data_id, /*model_id=*/""));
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

absl::StatusOr<Result> Report(const CompareRequest& study, const SharedInputs& inputs,
                              const WorldSpec& world, const std::vector<MethodRecord>& methods) {
  const fs::path out = study.shared.run.out;
  const ComparisonReport report{.plan = world.plan, .methods = methods, .level = study.level};
  const std::string curves = DrawCurves(methods);
  const std::string visits = DrawVisits(world.plan, methods);
  Page page("Methods compared on " + world.name);
  page.AddFacts({{"Dataset", NameOf(study.shared.data)},
                 {"Model", inputs.model_id.empty() ? "none" : study.shared.model_path()},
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

absl::StatusOr<Result> CompareRequest::Run(const std::stop_token& stop) const {
  ASSIGN_OR_RETURN(const std::vector<PlannedRun> runs, PlanRuns(*this));
  if (kubernetes) {
    ASSIGN_OR_RETURN(const std::string jobs, JobsFor(*this, runs));
    return Result{.json = jobs, .text = jobs + "\n"};
  }
  ASSIGN_OR_RETURN(const World* world, FindWorld(shared.run.env));
  ASSIGN_OR_RETURN(const OutputLock lock,
                   OutputLock::Take(fs::path(shared.run.out) / "comparison.json"));
  ASSIGN_OR_RETURN(const SharedInputs inputs, PrepareInputs(shared, *world, runs, stop));
  RETURN_IF_ERROR(CompleteRuns(*this, runs, inputs, stop));

  std::vector<MethodRecord> records;
  for (const PlannedRun& run : runs) {
    RETURN_IF_ERROR(CheckNotStopped(stop));
    if (run.seed == shared.run.seed) records.push_back({.name = run.method});
    ASSIGN_OR_RETURN(RunRecord record, RecordOf(run, inputs.data_id, world->spec()));
    std::ranges::find(records, run.method, &MethodRecord::name)->runs.push_back(std::move(record));
  }
  return Report(*this, inputs, world->spec(), records);
}

}  // namespace empower
