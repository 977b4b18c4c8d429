#include "core/run/lockstep.h"

#include <absl/time/clock.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "tests/support/testing.h"

namespace empower {
namespace {

// A point in the square [−1, 1]² that has 20 steps to reach a goal. An action moves it by a fifth.
class ReachTask final : public GoalTask {
 public:
  void Reset(uint64_t seed) override {
    Rng rng(seed);
    for (float* value : {position_.data(), &position_[1], goal_.data(), &goal_[1]})
      *value = static_cast<float>(rng.Uniform(-1, 1));
    steps_ = 0;
  }
  StepResult Step(std::span<const float> action) override {
    for (const int axis : {0, 1})
      position_[axis] = std::clamp(position_[axis] + (action[axis] / 5), -1.0F, 1.0F);
    const bool near = std::hypot(position_[0] - goal_[0], position_[1] - goal_[1]) < 0.25;
    return StepResult{.success = near, .truncated = ++steps_ == 20}.EndingOnSuccess();
  }
  std::span<const float> observation() const override { return position_; }
  std::span<const float> goal() const override { return goal_; }

 private:
  std::array<float, 2> position_{};
  std::array<float, 2> goal_{};
  int steps_ = 0;
};

class Square final : public World {
 public:
  const WorldSpec& spec() const override { return spec_; }
  absl::StatusOr<std::unique_ptr<GoalTask>> NewTask(std::string_view) const override {
    return std::make_unique<ReachTask>();
  }
  absl::StatusOr<std::unique_ptr<Tour>> NewTour(std::string_view) const override {
    return Refused("no tours");
  }
  absl::StatusOr<std::unique_ptr<Environment>> NewProbe(int64_t) const override {
    return Refused("no probes");
  }

 private:
  WorldSpec spec_{.observation_size = 2,
                  .action_size = 2,
                  .position_columns = {0, 1},
                  .goal_columns = {0, 1},
                  .task_steps = 20};
};

// The offline agent never moves, so its log says nothing of what actions do.
Dataset StandingStill() {
  Rng rng(0);
  Dataset data{.observations = {.columns = 2}, .actions = {.columns = 2}};
  for (int episode = 0; episode < 50; ++episode) {
    const std::array place = {static_cast<float>(rng.Uniform(-1, 1)),
                              static_cast<float>(rng.Uniform(-1, 1))};
    for (int row = 0; row < 20; ++row) {
      data.observations.Append(place);
      data.actions.Append(std::array{0.0F, 0.0F});
    }
    data.episode_ends.push_back(data.observations.rows());
  }
  return data;
}

// Passes on another source's batches, and dies in its own way before an update.
struct Failing final : BatchSource {
  enum class How : uint8_t { kStopped, kKilled, kKilledBeforeCommit };

  Failing(BatchSource& source, int64_t update, How way) : inner(source), last(update), how(way) {}

  absl::Status Start(const TensorFile& checkpoint, const History& history) override {
    return inner.Start(checkpoint, history);
  }
  absl::StatusOr<Batch> Next(int64_t update) override {
    absl::StatusOr<Batch> batch = inner.Next(update);
    has_failed = update == last;
    if (!has_failed) return batch;
    return how == How::kKilled ? absl::AbortedError("killed") : absl::CancelledError();
  }
  absl::Status Save(TensorFile& file, const Checkpoint& checkpoint) override {
    if (!has_failed || how != How::kKilledBeforeCommit) return inner.Save(file, checkpoint);
    // Saving fails, but leaves the file complete and the journal uncommitted.
    inner.Save(file, {"/dev/null/checkpoint", kCheckpointFormat}).IgnoreError();
    return checkpoint.Save(file);
  }

  BatchSource& inner;
  int64_t last;
  How how;
  bool has_failed = false;
};

class LockstepTest : public testing::Test {
 protected:
  LockstepTest() {
    job_.learner.of<Crl>().embedding_size = 16;
    job_.learner.of<Crl>().anchor_weight = 0;
    job_.learner.of<Crl>().discount = job_.learner.of<Crl>().actor_discount = 0.8;
  }

  // Runs or resumes the job in the folder `name`, as a new process would. Returns its success.
  absl::StatusOr<double> Run(const std::string& name, int64_t failing_update = 0,
                             Failing::How how = {}) {
    const fs::path folder = scratch_ / name;
    const LearnerFiles files{.checkpoint = {folder / "checkpoint", kCheckpointFormat},
                             .policy = folder / "policy",
                             .metrics = folder / "metrics",
                             .summary = folder / "summary"};
    const auto x_of = [](const Matrix& states) {
      return std::vector(std::from_range, states.values | std::views::stride(2));
    };
    const auto replay = Must(ReplayBuffer::Open(replay_, folder / "replay", StandingStill(),
                                                {.id = "x", .score = x_of}, absl::Now(), {}));
    double success = 0;
    const auto learn = [&](const LearnerLinks& links) -> absl::Status {
      DropUncommitted(files.checkpoint, links.data.env_steps);
      Failing batches(links.batches, failing_update, how);
      ASSIGN_OR_RETURN(const LearnerResult result, RunLearner(job_, files,
                                                              {.data = links.data,
                                                               .batches = batches,
                                                               .outputs = links.outputs,
                                                               .stop = links.stop}));
      success = result.final_evaluation.SuccessRate();
      return absl::OkStatus();
    };
    RETURN_IF_ERROR(
        RunInLockstep(job_, *replay, {.settings = {.envs = 3, .chunk_steps = 7}}, learn, {}));
    return success;
  }

  std::string PolicyOf(const std::string& name) const {
    return Must(TensorFile::Load(scratch_ / (name + "/policy"), kPolicyFormat)).Id();
  }

  Scratch scratch_;
  Square world_;
  ReplaySettings replay_;
  RunJob job_{.world = &world_,
              .learner = {.width = 32,
                          .depth = 2,
                          .position_octaves = 0,
                          .batch_size = 128,
                          .learning_rate = 3e-3,
                          .averaging = 0.05,
                          .bonus = {.width = 8}},
              .run = {.env_steps = 600,
                      .offline_updates = 10,
                      .warmup_steps = 100,
                      .publish_interval = 7,
                      .evaluations = 2,
                      .evaluation_episodes = 2,
                      .threads = 1},
              .device = "cpu"};
};

TEST_F(LockstepTest, OnlineRowsTeachWhatTheOfflineOnesCannot) {
  job_.learner.bonus.weight = 0;
  job_.run.env_steps = 10'000;
  job_.run.warmup_steps = 2000;
  EXPECT_GT(Must(Run("online")), 0.8);
  job_.learner.online_fraction = 0;
  EXPECT_LT(Must(Run("offline")), 0.4);
}

TEST_F(LockstepTest, ASeedGivesOnePolicyWhereverItsRunIsInterrupted) {
  using enum Failing::How;
  replay_.capacity_bytes = 6000;  // So that episodes are evicted.
  job_.learner.of<Supe>().pretraining_updates = 10;
  job_.learner.of<Supe>().prior_steps = 100;
  job_.learner.of<Supe>().width = 16;
  job_.run.updates_per_step = 1;  // So that not every update publishes.
  for (const std::string& method : MethodNames()) {
    job_.learner.method = method;
    Must(Run(method));
    const std::string broken = method + "-broken";
    for (const auto& [update, how] : {std::pair(5, kStopped),
                                      {11, kKilledBeforeCommit},
                                      {11, kStopped},
                                      {95, kStopped},
                                      {160, kKilled},
                                      {202, kKilledBeforeCommit},
                                      {180, kStopped},
                                      {333, kStopped}}) {
      EXPECT_FALSE(Run(broken, update, how).ok());
    }
    Must(Run(broken));
    EXPECT_EQ(PolicyOf(broken), PolicyOf(method)) << method;
  }
  job_.seed = 1;
  Must(Run("other"));
  EXPECT_NE(PolicyOf("other"), PolicyOf(job_.learner.method));
}

TEST_F(LockstepTest, ALostStoreIsNoticedAndCostsNoCheckpoint) {
  Must(Run("a"));
  fs::remove(scratch_ / "a/replay");
  fs::remove(scratch_ / "a/checkpoint.previous");
  EXPECT_THAT(Outcome(Run("a")), HasSubstr("replay's store has 0 of the"));
  EXPECT_TRUE(fs::exists(scratch_ / "a/checkpoint"));
}

}  // namespace
}  // namespace empower
