#include <absl/strings/str_join.h>

#include <memory>

#include "app/collect.h"
#include "app/estimates/check.h"
#include "app/estimates/map.h"
#include "app/estimates/score.h"
#include "app/estimates/train.h"
#include "app/inspect.h"
#include "app/runs/demo.h"
#include "app/runs/eval.h"
#include "app/runs/serve.h"
#include "app/studies/compare.h"
#include "cli/command.h"
#include "services/rpc/secrets.h"

namespace empower {
namespace {

constexpr const char* kDataHelp =
    "Files (.npz, .hdf5, .csv, .parquet, .arrow), a folder, a pattern, or an OGBench dataset's "
    "name";

std::string EnvHelp() {
  return "One of " + absl::StrJoin(WorldNames(), ", ") + ", or your own FILE.yaml";
}

std::string MethodHelp() {
  return absl::StrJoin(MethodNames(), " or ") +
         "; then +empowerment or a control (+origin, +shuffled); then any of +window, +reward, "
         "+annealed, +skills, +offline and +key=value";
}

// Flags that several commands share.

void DeclareObservations(Flags& flags, std::string& observations) {
  flags.Optional("--observations", observations,
                 "The arrays, or a table's columns such as x,y,vel_*, if its name does not say");
}

void DeclareReading(Flags& flags, DataOptions& reading) {
  DeclareObservations(flags, reading.observations);
  flags.Optional("--actions", reading.actions, "The same for actions");
  flags.Optional("--episode-ids", reading.episodes, "The same for episode ids");
  flags.Optional("--clock", reading.clock, "The same for step numbers or times, or none");
  flags.Optional("--ends", reading.ends, "The same for what marks ends: NAME, or NAME=0 if 0 does");
  flags.Number("--envs", reading.envs, 1, 1'000'000,
               "How many environments take turns in the rows");
  flags.Switch("--unbroken", reading.unbroken, "The log is one run, whatever its marks say");
  flags.Optional("--autoreset", reading.autoreset,
                 "After a marked row comes the final observation (next-step) or a new episode "
                 "(same-step)");
  flags.Optional("--logged-action", reading.logged_action,
                 "A row holds the action taken there (next), or the one that led there (previous)");
  flags.Optional("--jumps", reading.jumps,
                 "Unmarked jumps are resets (cut), teleports (keep), or judged (auto)");
  flags.Optional("--terminals", reading.terminals,
                 "A terminal marks a dead-end, a timeout or a success, or is judged (auto)");
}

void Declare(Flags& flags, SettingsSource& settings) {
  flags.Optional("--preset", settings.preset, "fast, or paper for the published settings");
  flags.Optional("--config", settings.config,
                 "A YAML file of settings; `empower settings` prints one");
  flags.Repeated("--set", settings.assignments, "One setting, as key=value");
}

void DeclareTraining(Flags& flags, TrainRequest& request) {
  DeclareReading(flags, request.reading);
  flags.Optional(
      "--future", request.future,
      "The columns that count as the future: x,y or 0-2 (default: all that actions affect)");
  flags.Optional("--env", request.env, "Where the data is from, which says what its positions are");
  flags.Number("--steps", request.steps, 1, 10'000'000'000, "Updates (default: estimator.updates)");
  flags.Seed(request.seed);
  flags.Device(request.device);
  flags.Overwrite(request.overwrite);
  Declare(flags, request.settings);
}

void DeclareShared(Flags& flags, RunOptions& run) {
  flags.Optional("--task", run.task, "paper (the default), ogbench, or ogbench-1 to ogbench-5");
  flags.Number("--steps", run.steps, 1, 10'000'000'000,
               "Environment steps (default: run.env_steps)");
  flags.Seed(run.seed);
  flags.Device(run.device);
  Declare(flags, run.settings);
}

void DeclareLearning(Flags& flags, RunOptions& run) {
  flags.Optional("--method", run.method, absl::StrCat(MethodHelp(), " (default: crl+empowerment)"));
  DeclareShared(flags, run);
}

void Declare(Flags& flags, RunOptions& run) {
  flags.Required("--env", run.env, EnvHelp());
  flags.Required("--out", run.out, "The run's folder");
  DeclareLearning(flags, run);
}

void DeclareLocal(Flags& flags, RunRequest& request) {
  flags.Number("--actors", request.actors, 1, 256, "Actor processes");
  flags.Overwrite(request.overwrite);
}

void DeclareInputs(Flags& flags, RunRequest& request) {
  flags.Required("--data", request.data, kDataHelp);
  DeclareReading(flags, request.reading);
  flags.Optional("--model", request.model,
                 "A model from `empower train` (default: train one first)");
  DeclareLocal(flags, request);
}

void DeclareDeterministic(Flags& flags, RunRequest& request) {
  flags.Switch("--deterministic", request.deterministic,
               "Learn in one process, so that a seed always gives the same policy");
}

void DeclareLinger(Flags& flags, Endpoints& endpoints) {
  flags.Number("--linger", endpoints.linger_seconds, 0, 1'000'000'000,
               "Seconds to go on answering after training has finished or diverged");
}

void DeclareEndpoints(Flags& flags, ServeRequest& request) {
  flags.Optional("--listen", request.endpoints.grpc, "HOST:PORT for gRPC; port 0 picks a free one");
  flags.Optional("--metrics", request.endpoints.metrics, "HOST:PORT for Prometheus and for probes");
  flags.Optional("--secrets", request.endpoints.secrets,
                 "A folder from `empower secrets`; needed beyond loopback");
}

struct SecretsRequest {
  std::string out;
  std::vector<std::string> hosts;
  bool overwrite = false;

  absl::StatusOr<Result> Run(const std::stop_token& /*stop*/) const {
    RETURN_IF_ERROR(CreateSecrets(out, hosts, overwrite));
    return Result{.text =
                      absl::StrCat(out, ": give services this folder as --secrets, and an agent ",
                                   "that queries only ", kAuthority, " and ", kQueryToken, "\n")};
  }
};

// Each command's flags.

void Declare(Flags& flags, DemoRequest& request) {
  flags.Optional("--env", request.learning.run.env, EnvHelp());
  flags.Optional(
      "--out", request.learning.run.out,
      "The folder (default: runs/demo, or runs/demo-NAME for your own world or a second demo)");
  flags.Number("--episodes", request.episodes, 1, 10'000'000, "Offline episodes to collect");
  DeclareLearning(flags, request.learning.run);
  DeclareLocal(flags, request.learning);
  DeclareDeterministic(flags, request.learning);
}

void Declare(Flags& flags, CollectRequest& request) {
  flags.Required("--env", request.env, EnvHelp());
  flags.Optional("--kind", request.kind,
                 "Mazes: navigate, stitch or explore. Soccer: navigate or stitch. The cube: play "
                 "or noisy. The first is the default");
  flags.Number("--episodes", request.episodes, 1, 10'000'000,
               "How many (default: the environment's own)");
  flags.Optional("--expert", request.expert,
                 "Weights from `empower expert`, in place of the shipped ones");
  flags.Required("--out", request.out, "The .npz file to write");
  flags.Seed(request.seed);
  flags.Overwrite(request.overwrite);
}

void Declare(Flags& flags, InspectRequest& request) {
  flags.Required("--data,data", request.data, kDataHelp);
  DeclareReading(flags, request.reading);
}

void Declare(Flags& flags, TrainRequest& request) {
  flags.Required("--data", request.data, kDataHelp);
  flags.Required("--out", request.out, "The .safetensors model to write");
  flags.Optional("--report", request.report, "An .html page to write, with the verdict and maps");
  DeclareTraining(flags, request);
}

void Declare(Flags& flags, ScoreRequest& request) {
  flags.Required("--model", request.model, "A model from `empower train`");
  flags.Required("--states", request.states, "An .npy array or a table of states, or a dataset");
  DeclareObservations(flags, request.observations);
  flags.Switch("--mark", request.mark,
               "Add the column out_of_distribution, which is 1 where Ê means little");
  flags.Device(request.device);
}

void Declare(Flags& flags, MapRequest& request) {
  flags.Required("--model", request.model, "A model from `empower train`");
  flags.Required("--data", request.data, kDataHelp);
  DeclareObservations(flags, request.observations);
  flags.Optional("--columns", request.columns,
                 "The two columns to plot, by name or number: x,y or 0,1");
  flags.Optional("--env", request.env, "Whose walls to draw (default: the model's environment)");
  flags.Required("--out", request.out, "The .png file to write");
  flags.Device(request.device);
}

void Declare(Flags& flags, CheckRequest& request) {
  flags.Required("--model", request.model, "A model from `empower train`");
  flags.Optional("--env", request.env, "Where to roll out (default: the model's environment)");
  flags.Number("--steps", request.steps, 1, 2000, "Length of each roll-out");
  flags.Number("--repeats", request.repeats, 1, 100, "Roll-outs of each skill from each cell");
  flags.Switch("--floor-cells", request.floor_cells,
               "Count the floor's cells, to compare models' skills");
  flags.Optional("--out", request.out, "The .png file for the skills' paths");
  flags.Seed(request.seed);
  flags.Device(request.device);
}

void Declare(Flags& flags, RunRequest& request) {
  Declare(flags, request.run);
  DeclareInputs(flags, request);
  DeclareDeterministic(flags, request);
}

void Declare(Flags& flags, CompareRequest& request) {
  flags.Required("--env", request.shared.run.env, EnvHelp());
  flags.Required("--out", request.shared.run.out, "The study's folder");
  flags.Optional("--methods", request.methods,
                 absl::StrCat("Separated by commas, each ", MethodHelp()));
  flags.Number("--seeds", request.seeds, 1, 1000, "How many, counting from --seed");
  flags.Number("--parallel", request.parallel, 1, 1024,
               "Runs at a time (default: one for each core, up to 8)");
  flags.Fraction("--level", request.level, "The success for which the steps needed are reported");
  DeclareInputs(flags, request.shared);
  DeclareShared(flags, request.shared.run);
  flags.Switch("--kubernetes", request.kubernetes,
               "Print the runs as Kubernetes Jobs instead of running them");
  request.image = "empower:" EMPOWER_VERSION;
  flags.Optional("--image", request.image, "The Jobs' image");
  flags.Optional("--claim", request.claim, "Their volume claim, whose root stands for this folder");
}

void Declare(Flags& flags, EvalRequest& request) {
  flags.Required("--run", request.run, "The folder of a run");
  flags.Number("--episodes", request.episodes, 1, 100'000, "How many, with the mean action");
  flags.Optional("--task", request.task,
                 "paper, ogbench, or ogbench-1 to ogbench-5 (default: the run's)");
  flags.Optional("--out", request.out, "A .png file for the paths of the agent or its object");
  flags.Seed(request.seed);
}

void Declare(Flags& flags, ServeEstimatorRequest& request) {
  flags.Optional("--model", request.training.out,
                 "The model to serve or, with --data, where to keep it");
  flags.Repeated("--data", request.training.data, "A dataset to train on first");
  flags.Switch("--no-reload", request.no_reload, "Keep the first model even if its file changes");
  flags.Switch("--train-only", request.train_only,
               "Exit once --model is written, instead of serving it");
  DeclareLinger(flags, request.endpoints);
  DeclareTraining(flags, request.training);
  DeclareEndpoints(flags, request);
}

void Declare(Flags& flags, ServeReplayRequest& request) {
  flags.Required("--data", request.data, kDataHelp);
  DeclareReading(flags, request.reading);
  flags.Required("--store", request.store,
                 "The SQLite file that keeps online episodes across restarts");
  flags.Optional("--estimator", request.estimator, "The estimator's address");
  Declare(flags, request.settings);
  flags.Switch("--no-scores", request.no_scores, "Use no estimator, for a method without a bonus");
  DeclareEndpoints(flags, request);
}

void Declare(Flags& flags, ServeLearnerRequest& request) {
  Declare(flags, request.run);
  DeclareLinger(flags, request.endpoints);
  flags.Optional("--replay", request.replay, "Replay's address");
  DeclareEndpoints(flags, request);
}

void Declare(Flags& flags, ServeActorRequest& request) {
  flags.Optional("--replay", request.replay, "Replay's address");
  flags.Optional("--learner", request.learner, "The learner's address");
  flags.Optional("--estimator", request.estimator,
                 "The estimator's address, for actor.skill_share");
  Declare(flags, request.settings);
  DeclareEndpoints(flags, request);
}

void Declare(Flags& flags, SecretsRequest& request) {
  flags.Required("--out", request.out, "The folder; what it holds already is kept");
  flags.Repeated("--host", request.hosts,
                 "A name or IP address by which callers reach the services");
  flags.Overwrite(request.overwrite);
}

void Declare(Flags& flags, ExpertRequest& request) {
  flags.Required("--env", request.env, "An environment whose data needs an expert");
  flags.Number("--steps", request.steps, 1, 10'000'000'000, "Environment steps");
  flags.Required("--out", request.out, "The .safetensors file to write");
  flags.Seed(request.seed);
  flags.Overwrite(request.overwrite);
  Declare(flags, request.settings);
}

void Declare(Flags& flags, SettingsRequest& request) {
  flags.Optional("--env", request.env, "The environment that they are for");
  Declare(flags, request.settings);
}

constexpr bool kNoJson = false;

template <typename Request>
Command CommandFor(const char* name, const char* help, bool has_json = true) {
  const auto request = std::make_shared<Request>();
  return {.name = name,
          .help = help,
          .declare = [request](Flags& flags) { Declare(flags, *request); },
          .run = [request](const std::stop_token& stop) { return request->Run(stop); },
          .has_json = has_json};
}

}  // namespace

std::vector<Command> Commands() {
  return {
      CommandFor<DemoRequest>("demo", "Collect, estimate, learn and report in one go"),
      CommandFor<CollectRequest>("collect", "Record a reward-free dataset"),
      CommandFor<InspectRequest>("inspect", "Say how a dataset is understood"),
      CommandFor<TrainRequest>("train", "Train the empowerment estimator on a dataset"),
      CommandFor<ScoreRequest>("score", "Print Ê for each state, as CSV", kNoJson),
      CommandFor<MapRequest>("map", "Draw Ê over a dataset's states"),
      CommandFor<CheckRequest>("check", "Roll the skills out, and compare what they do with Ê"),
      CommandFor<RunRequest>("run", "Learn a task online, on this machine"),
      CommandFor<CompareRequest>("compare",
                                 "Run several methods with several seeds, and compare them"),
      CommandFor<EvalRequest>("eval", "Measure the success of a run's agent"),
      {.name = "serve", .help = "Run one service"},
      CommandFor<ServeEstimatorRequest>("serve estimator", "Answer queries for Ê", kNoJson),
      CommandFor<ServeReplayRequest>("serve replay", "Hold episodes and serve batches", kNoJson),
      CommandFor<ServeLearnerRequest>("serve learner", "Train the agent", kNoJson),
      CommandFor<ServeActorRequest>("serve actor", "Explore and evaluate", kNoJson),
      CommandFor<SecretsRequest>(
          "secrets", "Make the tokens and certificate for serving beyond loopback", kNoJson),
      CommandFor<ExpertRequest>("expert", "Train the policy that `collect` steers"),
      CommandFor<SettingsRequest>("settings", "Print every setting, as a file for --config"),
  };
}

}  // namespace empower
