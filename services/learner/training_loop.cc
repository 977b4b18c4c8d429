#include "services/learner/training_loop.h"

#include <absl/log/absl_log.h>
#include <absl/time/clock.h>

#include <cmath>

#include "lib/base/random.h"
#include "lib/base/threads.h"
#include "lib/rpc/endpoints.h"
#include "services/learner/batch_queue.h"
#include "services/learner/methods/agent.h"
#include "services/learner/run_folder.h"

namespace empower {
namespace {

// The result views the message.
AgentBatch BatchOf(const v1::SampleResponse& message, const PolicySpec& spec) {
  const int64_t rows = message.bonus_targets_size();
  const auto by_row = [&](const google::protobuf::RepeatedField<float>& values) {
    return values.empty() ? at::Tensor() : View(values, values.size() / rows);
  };
  const std::vector<at::Tensor> goals =
      View(message.goals(), 2 * std::ssize(spec.goal_columns)).chunk(2, 1);
  return {.observations = by_row(message.observations()),
          .actions = by_row(message.actions()),
          .critic_goals = goals.at(0),
          .actor_goals = goals.at(1),
          .bonus_targets = by_row(message.bonus_targets()).squeeze(1),
          .offline_rows = message.offline_rows(),
          .span_actions = by_row(message.span_actions()),
          .span_observations = by_row(message.span_observations()),
          .span_steps = by_row(message.span_steps()),
          .terminated = by_row(message.terminated()),
          .intents = by_row(message.intents())};
}

class TrainingLoop {
 public:
  TrainingLoop(const RunJob& job, const Moments& moments, at::Device device, Board& board,
               Metrics& metrics)
      : job_(job),
        schedule_(job.schedule()),
        folder_(job.out),
        board_(board),
        metrics_(metrics),
        agent_(NewAgent(job.learner, job.policy_spec(), moments, TensorRng(job.seed, device))) {}

  absl::Status Run(BatchStream& batches, const std::stop_token& stop) {
    RETURN_IF_ERROR(Restore(batches));
    RETURN_IF_ERROR(Publish());
    absl::Status status = Learn(batches, stop);
    if (status.ok()) status = AwaitFinalEvaluation(stop);
    if (!status.ok() && !absl::IsCancelled(status)) return status;
    RETURN_IF_ERROR(Save());
    RETURN_IF_ERROR(status);
    return folder_.Finish(job_, history_, final_evaluation_);
  }

 private:
  absl::Status Restore(BatchStream& batches) {
    if (folder_.checkpoint().Exists()) {
      ASSIGN_OR_RETURN(const TensorFile file, folder_.checkpoint().Load());
      RETURN_IF_ERROR(RestoreTensors(file, agent_->Tensors()));
      ASSIGN_OR_RETURN(history_, History::Load(file));
      RETURN_IF_ERROR(batches.Describe(history_.env_steps).status());
      RETURN_IF_ERROR(ResubmitEvaluations(file));
      ABSL_LOG(INFO) << "resuming after update " << history_.updates;
    }
    // A run that is being extended is no longer finished.
    fs::remove(folder_.summary());
    started_at_ = absl::Now() - absl::Seconds(history_.seconds);
    return absl::OkStatus();
  }

  absl::Status Learn(BatchStream& batches, const std::stop_token& stop) {
    auto& updates = metrics_.Counter("learner_updates_total", "Updates done.");
    auto& waited = metrics_.Counter("learner_batch_wait_seconds_total", "Time without a batch.");
    TrainingThreads threads(job_.run.threads);
    BatchQueue queue(
        std::bind_front(&BatchStream::Next, &batches), [&] { batches.Interrupt(); },
        history_.updates + 1, schedule_.total_updates());
    absl::Time saved_at = absl::Now();
    while (history_.updates < schedule_.total_updates()) {
      RETURN_IF_ERROR(CheckNotStopped(stop));
      const int64_t update = history_.updates + 1;
      absl::Duration idle;
      ASSIGN_OR_RETURN(const v1::SampleResponse batch, queue.Pop(idle));
      waited.Increment(absl::ToDoubleSeconds(idle));

      agent_->Update(
          BatchOf(batch, agent_->policy().spec),
          {.seed = DeriveSeed(job_.seed, update, 1), .progress = schedule_.Progress(update)},
          threads);
      history_.updates = update;
      history_.env_steps = batch.env_steps();
      history_.seconds = absl::ToDoubleSeconds(absl::Now() - started_at_);
      RaiseTo(updates, static_cast<double>(update));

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
    if (bytes.size() + 1024 > kMaxMessageBytes) {
      return Invalid(
          "the policy is over 64 MiB, too large to send; lower learner.width or learner.depth");
    }
    // Actors play ahead, so their first steps would be those of an untrained policy.
    if (!schedule_.IsOffline(history_.updates + 1))
      board_.policy.Set({.bytes = std::move(bytes), .updates = history_.updates});
    CollectEvaluations();
    Board::Standing standing{.updates = history_.updates,
                             .total_updates = schedule_.total_updates(),
                             .env_steps = history_.env_steps};
    if (const Path curve = history_.SuccessCurve(); !curve.empty())
      standing.success = curve.back().y;
    board_.standing.Set(standing);
    return absl::OkStatus();
  }

  absl::Status Record() {
    const History::Row means = agent_->TakeMeans();
    for (const auto& [name, value] : means) {
      if (!std::isfinite(value)) return Diverged();
      metrics_.Gauge("learner_" + name, "Mean over recent updates.").Set(value);
    }
    history_.Record(means);
    return absl::OkStatus();
  }

  void Submit(int64_t update, const Mlp& actor) {
    GoalNetwork network = agent_->averaged_policy();
    network.actor = actor;
    const bool last = update == schedule_.total_updates();
    board_.evaluations.Push(
        {.update = update,
         .policy = GoalPolicy::Encode(network),
         .episodes = last ? job_.run.final_episodes : job_.run.evaluation_episodes,
         .seed = DeriveSeed(job_.seed, update, 2)});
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
    for (auto& [update, evaluation] : board_.evaluations.TakeResults()) {
      history_.rows.at(update)["success"] = evaluation.SuccessRate();
      unevaluated_.erase(update);
      ABSL_LOG(INFO) << "success " << evaluation.SuccessRate() << " after update " << update;
      if (update == schedule_.total_updates()) final_evaluation_ = std::move(evaluation);
    }
  }

  absl::Status AwaitFinalEvaluation(const std::stop_token& stop) {
    // A run resumed with fewer steps than it was started with can end between two rows.
    if (!history_.rows.contains(history_.updates)) history_.Record({});
    RETURN_IF_ERROR(Save());
    Submit(history_.updates, agent_->averaged_policy().actor);
    while (!board_.evaluations.AwaitAll(absl::Milliseconds(100))) {
      RETURN_IF_ERROR(CheckNotStopped(stop));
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
    RETURN_IF_ERROR(folder_.checkpoint().Save(file));
    RETURN_IF_ERROR(WriteFile(folder_.policy(), GoalPolicy::Encode(agent_->averaged_policy())));
    return WriteFile(folder_.metrics(), history_.ToCsv());
  }

  const RunJob& job_;
  Schedule schedule_;
  RunFolder folder_;
  Board& board_;
  Metrics& metrics_;
  std::unique_ptr<Agent> agent_;
  History history_;
  std::map<int64_t, Mlp> unevaluated_;  // The actors whose results are awaited, by update.
  Evaluation final_evaluation_;
  absl::Time started_at_;
};

}  // namespace

absl::Status RunTrainingLoop(const RunJob& job, const Moments& moments, BatchStream& batches,
                             Board& board, Metrics& metrics, const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const at::Device device, ChooseDevice(job.device));
  return TrainingLoop(job, moments, device, board, metrics).Run(batches, stop);
}

}  // namespace empower
