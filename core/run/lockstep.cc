#include "core/run/lockstep.h"

#include <absl/time/clock.h>

#include <future>
#include <iostream>

#include "lib/base/threads.h"
#include "lib/data/metadata.h"

namespace empower {
namespace {

constexpr absl::Duration kPoll = absl::Milliseconds(100);
// In a checkpoint: replay's steps as it was saved, and as the one before it was.
constexpr const char* kStepsKey = "lockstep.env_steps";
constexpr const char* kCommittedKey = "lockstep.committed_steps";
constexpr const char* kChunkStepsKey = "lockstep.chunk_steps";

// −1 if there is none.
int64_t NumberIn(const TensorFile& checkpoint, const char* key) {
  return MetadataAs<int64_t>(checkpoint, key).value_or(-1);
}

class LockstepSource final : public BatchSource {
 public:
  LockstepSource(const RunJob& job, ReplayBuffer& replay, Actor actor, LearnerOutputs& outputs,
                 std::stop_token stop)
      : job_(job),
        replay_(replay),
        actor_(std::move(actor)),
        outputs_(outputs),
        stop_(std::move(stop)) {}

  absl::Status Start(const TensorFile& checkpoint, const History& history) override {
    const int64_t steps = replay_.stats().env_steps;
    RETURN_IF_ERROR(CheckNoStepsLost(steps, history.env_steps));
    RETURN_IF_ERROR(Commit());
    const bool is_in_step =
        NumberIn(checkpoint, kStepsKey) == steps &&
        NumberIn(checkpoint, kChunkStepsKey) == actor_.detours.settings.chunk_steps;
    if (is_in_step && actor_.explorer.Restore(checkpoint.Part("lockstep.explorer.")).ok()) {
      outputs_.policy.Set({.bytes = checkpoint.Part("lockstep.newest.").Encode(kPolicyFormat)});
      BeginRound(checkpoint.Part("lockstep.playing.").Encode(kPolicyFormat));
    } else if (steps > 0) {
      std::cerr << "The run goes on with new episodes, so it will differ from one that was "
                   "deterministic throughout\n";
      return replay_.CloseIdle(absl::InfiniteFuture());
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Batch> Next(int64_t update) override {
    // A full queue would forget an evaluation.
    while (!outputs_.evaluations.AwaitFewerThan(EvaluationQueue::kCapacity, kPoll))
      RETURN_IF_ERROR(CheckNotStopped(stop_));
    if (!round_.valid() && outputs_.policy.Get() != nullptr)
      BeginRound(outputs_.policy.Get()->bytes);
    const BatchPlan plan = job_.BatchPlanFor(update);
    while (true) {
      RETURN_IF_ERROR(CheckNotStopped(stop_));
      ASSIGN_OR_RETURN(const bool scored, replay_.ScoreNext(absl::ZeroDuration()));
      if (scored) continue;
      absl::StatusOr<Batch> batch = replay_.Sample(plan, absl::ZeroDuration());
      if (!absl::IsUnavailable(batch.status())) return batch;
      RETURN_IF_ERROR(StoreRound());
      BeginRound(outputs_.policy.Get()->bytes);
    }
  }

  absl::Status Save(TensorFile& file, const Checkpoint& checkpoint) override {
    if (round_.valid()) {
      ASSIGN_OR_RETURN(const TensorFile playing, TensorFile::Decode(playing_, kPolicyFormat));
      ASSIGN_OR_RETURN(const TensorFile newest,
                       TensorFile::Decode(outputs_.policy.Get()->bytes, kPolicyFormat));
      file.AddPart("lockstep.playing.", playing);
      file.AddPart("lockstep.newest.", newest);
      file.AddPart("lockstep.explorer.", before_round_);
      file.metadata[kStepsKey] = absl::StrCat(replay_.stats().env_steps);
      file.metadata[kCommittedKey] = absl::StrCat(committed_steps_);
      file.metadata[kChunkStepsKey] = absl::StrCat(actor_.detours.settings.chunk_steps);
    }
    RETURN_IF_ERROR(checkpoint.Save(file));
    return Commit();
  }

 private:
  absl::Status Commit() {
    committed_steps_ = replay_.stats().env_steps;
    return replay_.CommitAndBegin();
  }

  void BeginRound(const std::string& policy) {
    playing_ = policy;
    before_round_ = actor_.explorer.Save();
    round_ = std::async(std::launch::async, [this]() -> absl::StatusOr<Explorer::Round> {
      ASSIGN_OR_RETURN(const GoalPolicy decoded, GoalPolicy::Decode(playing_));
      return actor_.Play(decoded);
    });
  }

  absl::Status StoreRound() {
    ASSIGN_OR_RETURN(Explorer::Round round, round_.get());
    ASSIGN_OR_RETURN(const std::vector<uint64_t> abandoned,
                     replay_.Add(std::move(round.chunks), absl::Now(), absl::ZeroDuration()));
    for (const uint64_t id : abandoned) actor_.explorer.Abandon(id);
    return absl::OkStatus();
  }

  const RunJob& job_;
  ReplayBuffer& replay_;
  Actor actor_;
  LearnerOutputs& outputs_;
  std::stop_token stop_;
  int64_t committed_steps_ = 0;
  // The round that is being played, with what it takes to play it again.
  std::string playing_;
  TensorFile before_round_;
  std::future<absl::StatusOr<Explorer::Round>> round_;
};

absl::Status EvaluateUntilStopped(const World& world, EvaluationQueue& queue,
                                  const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const std::optional<EvaluationJob> job = queue.Take(kPoll);
    if (!job.has_value()) continue;
    ASSIGN_OR_RETURN(const GoalPolicy policy, GoalPolicy::Decode(job->policy));
    const PlacedPolicy placed{.policy = policy, .world = &world};
    ASSIGN_OR_RETURN(
        Evaluation result,
        placed.Evaluate({.episodes = job->episodes, .seed = job->seed, .threads = AvailableCores()},
                        stop));
    queue.Return(*job, std::move(result));
  }
  return CheckNotStopped(stop);
}

absl::Status ShowUntilStopped(const Latest<LearnerProgress>& progress,
                              const std::stop_token& stop) {
  for (std::optional<Progress> bar; SleepUnlessStopped(kPoll, stop);) {
    if (const auto now = progress.Get()) now->Show(bar);
  }
  return CheckNotStopped(stop);
}

}  // namespace

void DropUncommitted(const Checkpoint& checkpoint, int64_t stored_steps) {
  const TensorFile newest =
      TensorFile::Load(checkpoint.path(), kCheckpointFormat).value_or(TensorFile());
  const bool is_uncommitted =
      NumberIn(newest, kCommittedKey) == stored_steps && NumberIn(newest, kStepsKey) > stored_steps;
  if (is_uncommitted && (stored_steps == 0 || fs::exists(checkpoint.previous())))
    fs::remove(checkpoint.path());
}

absl::Status RunInLockstep(const RunJob& job, ReplayBuffer& replay, const SkillDetours& detours,
                           const Learn& learn, const std::stop_token& stop) {
  const DataInfo data = replay.Describe();
  const int64_t steps = data.env_steps;
  // With `steps`, an actor that joins a run midway repeats no earlier episode or id.
  ASSIGN_OR_RETURN(Actor actor, Actor::Start(*job.world, job.run.task, detours,
                                             DeriveSeed(job.seed, steps, kActorStream),
                                             DeriveSeed(job.seed, steps, kEpisodeIdStream)));
  TaskGroup tasks(stop);
  LearnerOutputs outputs;
  LockstepSource batches(job, replay, std::move(actor), outputs, tasks.stop());
  const LearnerLinks links{
      .data = data, .batches = batches, .outputs = outputs, .stop = tasks.stop()};
  absl::Status learned;
  const absl::Status first = tasks.RunUntilFirstEnds(
      {[&] { return learned = Catching([&] { return learn(links); }); },
       [&] { return EvaluateUntilStopped(*job.world, outputs.evaluations, tasks.stop()); },
       [&] { return ShowUntilStopped(outputs.progress, tasks.stop()); }});
  return absl::IsCancelled(first) ? learned : first;
}

}  // namespace empower
