#include "core/run/learner.h"

#include <absl/log/absl_log.h>
#include <absl/time/clock.h>

#include <cmath>

#include "core/methods/agent.h"
#include "lib/base/random.h"
#include "lib/base/threads.h"

namespace empower {
namespace {

class Learner {
 public:
  Learner(const RunJob& job, const LearnerFiles& files, const LearnerLinks& links,
          at::Device device)
      : job_(job),
        schedule_(job.schedule()),
        files_(files),
        links_(links),
        outputs_(links.outputs),
        agent_(job.learner.chosen().NewAgent(job.learner, job.ProblemOn(links.data),
                                             TensorRng(job.seed, device))) {}

  absl::StatusOr<LearnerResult> Run() {
    RETURN_IF_ERROR(Restore());
    absl::Status status = Train();
    if (status.ok()) status = AwaitFinalEvaluation();
    if (!status.ok() && !absl::IsCancelled(status)) return status;
    RETURN_IF_ERROR(Save());
    RETURN_IF_ERROR(status);
    return LearnerResult{.history = history_, .final_evaluation = final_evaluation_};
  }

 private:
  absl::Status Restore() {
    TensorFile file;
    if (files_.checkpoint.Exists()) {
      ASSIGN_OR_RETURN(file, files_.checkpoint.Load());
      RETURN_IF_ERROR(RestoreTensors(file, agent_->Tensors()));
      ASSIGN_OR_RETURN(history_, History::Load(file));
      ABSL_LOG(INFO) << "resuming after update " << history_.updates;
    }
    RETURN_IF_ERROR(Publish());
    RETURN_IF_ERROR(links_.batches.Start(file, history_));
    RETURN_IF_ERROR(ResubmitEvaluations(file));
    fs::remove(files_.summary);
    started_at_ = absl::Now() - absl::Seconds(history_.seconds);
    return absl::OkStatus();
  }

  absl::Status Train() {
    TrainingThreads threads(job_.run.threads);
    absl::Time saved_at = absl::Now();
    while (history_.updates < schedule_.total_updates()) {
      RETURN_IF_ERROR(CheckNotStopped(links_.stop));
      const int64_t update = history_.updates + 1;
      ASSIGN_OR_RETURN(const Batch batch, links_.batches.Next(update));
      agent_->Update(AgentBatch::Viewing(batch),
                     {.seed = DeriveSeed(job_.seed, update, kUpdateStream),
                      .progress = schedule_.Progress(update)},
                     threads);
      outputs_.updates = history_.updates = update;
      history_.env_steps = batch.env_steps;
      history_.seconds = absl::ToDoubleSeconds(absl::Now() - started_at_);

      const bool evaluating = schedule_.IsEvaluated(update);
      const bool recording = schedule_.IsRecorded(update);
      if (recording || update % job_.run.publish_interval == 0) RETURN_IF_ERROR(Publish());
      if (recording) RETURN_IF_ERROR(Record());
      if (evaluating && update < schedule_.total_updates())
        Submit(update, agent_->averaged_policy().actor.Clone());
      if (absl::Now() - saved_at > absl::Seconds(job_.run.checkpoint_seconds)) {
        RETURN_IF_ERROR(Save());
        saved_at = absl::Now();
      }
    }
    return absl::OkStatus();
  }

  absl::Status Diverged() const {
    return absl::OutOfRangeError(absl::StrCat("the loss is not finite by update ", history_.updates,
                                              "; try a lower learner.learning_rate"));
  }

  absl::Status Publish() {
    if (!agent_->IsFinite()) return Diverged();
    GoalNetwork policy = agent_->policy();
    policy.spec.skills_from_prior =
        policy.skills.has_value() && schedule_.Progress(history_.updates) == 0;
    std::string bytes = GoalPolicy::Encode(policy);
    if (std::ssize(bytes) > links_.max_policy_bytes)
      return Invalid("the policy is over ", links_.max_policy_bytes,
                     " bytes, too large to send; lower learner.width or learner.depth");
    // Actors play ahead, so their first steps would be those of an untrained policy.
    if (!schedule_.IsOffline(history_.updates + 1))
      outputs_.policy.Set({.bytes = std::move(bytes), .updates = history_.updates});
    CollectEvaluations();
    LearnerProgress progress{.updates = history_.updates,
                             .total_updates = schedule_.total_updates(),
                             .env_steps = history_.env_steps};
    if (const Path curve = history_.SuccessCurve(); !curve.empty())
      progress.success = curve.back().y;
    outputs_.progress.Set(progress);
    return absl::OkStatus();
  }

  absl::Status Record() {
    const History::Row means = agent_->TakeMeans();
    for (const auto& [name, value] : means) {
      if (!std::isfinite(value)) return Diverged();
    }
    outputs_.diagnostics.Set(means);
    history_.Record(means);
    return absl::OkStatus();
  }

  void Submit(int64_t update, const Mlp& actor) {
    GoalNetwork network = agent_->averaged_policy();
    network.actor = actor;
    const bool last = update == schedule_.total_updates();
    outputs_.evaluations.Push(
        {.update = update,
         .policy = GoalPolicy::Encode(network),
         .episodes = last ? job_.run.final_episodes : job_.run.evaluation_episodes,
         .seed = DeriveSeed(job_.seed, update, kEvaluationStream)});
    if (last) return;
    unevaluated_.emplace(update, actor);
    if (unevaluated_.size() > EvaluationQueue::kCapacity) unevaluated_.erase(unevaluated_.begin());
  }

  static std::string UnevaluatedName(int64_t update) {
    return absl::StrCat("unevaluated.", update);
  }

  // Evaluations that were under way when the checkpoint was saved would leave holes in the curve.
  absl::Status ResubmitEvaluations(const TensorFile& file) {
    for (const auto& [update, row] : history_.rows) {
      if (!file.arrays.contains(UnevaluatedName(update)) || update >= schedule_.total_updates())
        continue;
      const Mlp actor = agent_->averaged_policy().actor.Clone();
      RETURN_IF_ERROR(RestoreTensors(file, {{UnevaluatedName(update), actor.parameters()}}));
      Submit(update, actor);
    }
    return absl::OkStatus();
  }

  void CollectEvaluations() {
    for (auto& [update, evaluation] : outputs_.evaluations.TakeResults()) {
      history_.rows.at(update)["success"] = evaluation.SuccessRate();
      unevaluated_.erase(update);
      ABSL_LOG(INFO) << "success " << evaluation.SuccessRate() << " after update " << update;
      if (update == schedule_.total_updates()) final_evaluation_ = std::move(evaluation);
    }
  }

  absl::Status AwaitFinalEvaluation() {
    // A run resumed with fewer steps than it was started with can end between two rows.
    if (!history_.rows.contains(history_.updates)) history_.Record({});
    RETURN_IF_ERROR(Save());
    Submit(history_.updates, agent_->averaged_policy().actor);
    while (!outputs_.evaluations.AwaitFewerThan(1, absl::Milliseconds(100))) {
      RETURN_IF_ERROR(CheckNotStopped(links_.stop));
      ABSL_LOG_EVERY_N_SEC(INFO, 10) << "waiting for an actor to evaluate the final policy";
    }
    return absl::OkStatus();
  }

  absl::Status Save() {
    if (!agent_->IsFinite()) return Diverged();
    CollectEvaluations();
    TensorFile file;
    history_.Save(file);
    SaveTensors(agent_->Tensors(), file);
    for (const auto& [update, actor] : unevaluated_)
      SaveTensors({{UnevaluatedName(update), actor.parameters()}}, file);
    if (!file.IsFinite()) return Diverged();
    RETURN_IF_ERROR(links_.batches.Save(file, files_.checkpoint));
    RETURN_IF_ERROR(WriteFile(files_.policy, GoalPolicy::Encode(agent_->averaged_policy())));
    return WriteFile(files_.metrics, history_.ToCsv());
  }

  const RunJob& job_;
  Schedule schedule_;
  const LearnerFiles& files_;
  const LearnerLinks& links_;
  LearnerOutputs& outputs_;
  std::unique_ptr<Agent> agent_;
  History history_;
  std::map<int64_t, Mlp> unevaluated_;  // The actors whose results are awaited, by update.
  Evaluation final_evaluation_;
  absl::Time started_at_;
};

}  // namespace

absl::Status CheckNoStepsLost(int64_t stored_steps, int64_t known_steps) {
  if (stored_steps >= known_steps) return absl::OkStatus();
  return absl::DataLossError(
      absl::StrCat("replay's store has ", stored_steps, " of the ", known_steps,
                   " steps that it had. Restore it with its -wal file, or start the run afresh"));
}

absl::StatusOr<LearnerResult> RunLearner(const RunJob& job, const LearnerFiles& files,
                                         const LearnerLinks& links) {
  ASSIGN_OR_RETURN(const at::Device device, ChooseDevice(job.device));
  return Learner(job, files, links, device).Run();
}

}  // namespace empower
