#include "lib/collect/expert.h"

#include <ATen/ATen.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <memory>

#include "lib/agents/sac.h"
#include "lib/base/json.h"
#include "lib/base/progress.h"
#include "lib/base/random.h"
#include "lib/base/threads.h"
#include "lib/data/checkpoint.h"
#include "lib/data/metadata.h"

namespace empower {
namespace {

constexpr FileFormat kExpertFormat{.name = "empower-expert", .version = 1};

NamedTensors TensorsOf(const Mlp& actor) {
  NamedTensors tensors;
  actor.Name("actor", tensors);
  return tensors;
}

SettingValues IdentityOf(const ExpertJob& job) {
  SettingValues values = ValuesOf(job.settings);
  values["--steps"] = absl::StrCat(job.env_steps);
  values["--seed"] = absl::StrCat(job.seed);
  return values;
}

// The newest transitions, each a row of: observation, action, reward, next observation, continues.
class TransitionRing {
 public:
  TransitionRing(int64_t capacity, int64_t observation_size, int64_t action_size)
      : widths_{observation_size, action_size, 1, observation_size, 1},
        rows_(at::empty({capacity, (2 * observation_size) + action_size + 2})) {}

  void Add(std::span<const float> row) {
    std::ranges::copy(row, rows_.data_ptr<float>() + ((added_++ % rows_.size(0)) * rows_.size(1)));
  }

  SacBatch Sample(int64_t count, TensorRng& rng) const {
    const std::vector<at::Tensor> parts =
        rows_.index_select(0, rng.Below(std::min(added_, rows_.size(0)), {count}))
            .split_with_sizes(widths_, 1);
    return {.observations = parts[0],
            .actions = parts[1],
            .rewards = parts[2].squeeze(1),
            .next_observations = parts[3],
            .continues = parts[4].squeeze(1)};
  }

 private:
  std::vector<int64_t> widths_;
  at::Tensor rows_;
  int64_t added_ = 0;
};

// One environment that starts a new episode whenever one ends.
struct Worker {
  std::unique_ptr<Environment> env;
  uint64_t seed;
  float reward = 0;
  std::vector<float> transition;  // The last step as a TransitionRing row; empty if unstable.

  void Step(std::span<const float> action) {
    transition.clear();
    Append(transition, env->observation());
    Append(transition, action);
    const StepResult result = env->Step(action);
    reward = result.reward;
    transition.push_back(reward);
    Append(transition, env->observation());
    transition.push_back(result.terminated ? 0 : 1);
    if (result.unstable) transition.clear();
    if (result.ended()) Restart();
  }

  void Restart() { env->Reset(seed = DeriveSeed(seed, 1)); }
};

}  // namespace

void ExpertSettings::Bind(SettingsTable& table) {
  sac.Bind(table);
  table.Add("expert.envs", envs, {1, 4096}, "environments, each stepped once a round");
  table.Add("expert.batch_size", batch_size, {1, 65536}, "rows in an update");
  table.Add("expert.random_steps", random_steps, {0, 1e9}, "first steps, which act at random");
  table.AddUnlisted("expert.updates_per_round", updates_per_round, {1, 4096});
  table.AddUnlisted("expert.buffer_rows", buffer_rows, {1, 1e7});
}

absl::StatusOr<Expert> LoadExpert(const World& world, std::string_view weights) {
  const std::unique_ptr<Environment> task = world.NewExpertTask();
  if (task == nullptr) {
    if (!weights.empty()) return Invalid(world.spec().name, " needs no expert");
    return
        [](std::span<const float> command) { return std::vector(command.begin(), command.end()); };
  }
  ASSIGN_OR_RETURN(const TensorFile file, TensorFile::Decode(weights, kExpertFormat));
  ASSIGN_OR_RETURN(const ExpertSettings settings, MetadataAsSettings<ExpertSettings>(file));
  task->Reset(0);
  if ((settings.sac.depth - 1) * settings.sac.width * settings.sac.width > file.ValueCount()) {
    return Invalid("the arrays are smaller than the settings say");
  }
  TensorRng rng(0);
  const Mlp actor =
      Sac(settings.sac, std::ssize(task->observation()), world.spec().action_size, rng)
          .actor()
          .Frozen();
  RETURN_IF_ERROR(RestoreTensors(file, TensorsOf(actor)));
  return [actor](std::span<const float> command) {
    return ToVector(SquashedGaussian(actor(View(command, std::ssize(command)))).MeanAction());
  };
}

absl::StatusOr<std::string> TrainExpert(const World& world, const ExpertJob& job,
                                        const std::stop_token& stop) {
  const auto& [settings, env_steps, seed] = job;
  std::vector<Worker> workers;
  for (int64_t i = 0; i < settings.envs; ++i) {
    Worker& worker = workers.emplace_back(world.NewExpertTask(), DeriveSeed(seed, i));
    if (worker.env == nullptr) return Invalid(world.spec().name, " needs no expert");
    worker.Restart();
  }
  const int64_t observation_size = std::ssize(workers[0].env->observation());
  const int64_t action_size = world.spec().action_size;
  TensorRng rng(seed);
  Sac sac(settings.sac, observation_size, action_size, rng);
  TransitionRing ring(std::min(settings.buffer_rows, env_steps + settings.envs), observation_size,
                      action_size);
  TrainingThreads threads(2);
  Progress progress("expert", env_steps);
  double recent_reward = 0;

  for (int64_t steps = 0; steps < env_steps; steps += settings.envs) {
    RETURN_IF_ERROR(CheckNotStopped(stop));
    const bool learning = steps >= settings.random_steps;
    Matrix observations{.columns = observation_size};
    for (const Worker& worker : workers) observations.Append(worker.env->observation());
    const Matrix actions{
        .columns = action_size,
        .values = ToVector(learning ? SquashedGaussian(sac.actor().Frozen()(View(observations)))
                                          .Draw(rng.Normal({settings.envs, action_size}))
                                          .action
                                    : (2 * rng.Uniform({settings.envs, action_size})) - 1)};
    RETURN_IF_ERROR(ParallelFor(settings.envs, AvailableCores(), [&](int64_t i) {
      workers[i].Step(actions.Row(i));
      return absl::OkStatus();
    }));
    for (const Worker& worker : workers) {
      if (!worker.transition.empty()) ring.Add(worker.transition);
      recent_reward += (worker.reward - recent_reward) / 10'000;
    }
    for (int64_t i = 0; learning && i < settings.updates_per_round; ++i) {
      sac.Update(ring.Sample(settings.batch_size, rng), rng, threads);
    }
    progress.Update(steps + settings.envs, absl::StrFormat("reward %.2f", recent_reward));
  }

  TensorFile file{.metadata = {{"settings", Json(ValuesOf(settings)).dump()},
                               {"identity", Json(IdentityOf(job)).dump()}}};
  SaveTensors(TensorsOf(sac.actor()), file);
  return file.Encode(kExpertFormat);
}

absl::Status CheckIsNoOtherFile(const fs::path& path) {
  return CheckReplaceable(path, kExpertFormat);
}

absl::Status CheckExpertIsFrom(const ExpertJob& job, const fs::path& path) {
  ASSIGN_OR_RETURN(const TensorFile file,
                   Advising(kPassOverwrite, TensorFile::Load(path, kExpertFormat)));
  ASSIGN_OR_RETURN(const SettingValues stored, MetadataAs<SettingValues>(file, "identity"));
  return CheckResumable(path.string(), stored, IdentityOf(job));
}

}  // namespace empower
