#include "services/actor/service.h"

#include <random>

#include "empower/v1/actor.grpc.pb.h"
#include "empower/v1/learner.grpc.pb.h"
#include "empower/v1/replay.grpc.pb.h"
#include "lib/base/latest.h"
#include "lib/base/random.h"
#include "lib/base/threads.h"
#include "lib/rpc/client.h"
#include "lib/rpc/host.h"
#include "lib/rpc/repeated.h"
#include "services/actor/explorer.h"
#include "services/actor/placed_policy.h"

namespace empower {
namespace {

v1::AddChunksRequest RequestOf(const std::vector<Chunk>& chunks) {
  v1::AddChunksRequest request;
  for (const Chunk& chunk : chunks) {
    v1::Chunk& message = *request.add_chunks();
    message.set_episode_id(chunk.episode_id);
    message.set_offset(chunk.offset);
    message.set_ending(static_cast<v1::Ending>(chunk.ending));
    AppendTo(message.mutable_observations(), chunk.observations);
    AppendTo(message.mutable_actions(), chunk.actions);
  }
  return request;
}

v1::EvaluateRequest RequestOf(const Evaluation& evaluation) {
  const auto append = [](google::protobuf::RepeatedField<float>* field, Point point) {
    field->Add(static_cast<float>(point.x));
    field->Add(static_cast<float>(point.y));
  };
  v1::EvaluateRequest request;
  for (const EvaluatedEpisode& episode : evaluation.episodes) {
    v1::EvaluatedEpisode& message = *request.add_episodes();
    message.set_success(episode.success);
    message.set_steps(static_cast<int32_t>(episode.steps));
    append(message.mutable_goal(), episode.goal);
    for (const Point point : episode.path) append(message.mutable_path(), point);
  }
  return request;
}

absl::StatusOr<Explorer> NewExplorer(const PlacedPolicy& placed, int64_t envs, uint64_t seed) {
  std::vector<std::unique_ptr<GoalTask>> tasks(envs);
  for (auto& task : tasks) {
    ASSIGN_OR_RETURN(task, placed.world->NewTask(placed.policy.spec().task));
  }
  std::random_device entropy;
  return Explorer(std::move(tasks), seed, DeriveSeed(entropy(), entropy(), entropy()));
}

// Three loops, each for its own thread, and the handler that reports on them.
class Actor final : public v1::ActorService::Service {
 public:
  Actor(const ActorJob& job, Metrics& metrics, std::stop_token stop)
      : settings_(job.settings),
        replay_("replay", job.replay),
        learner_("the learner", job.learner),
        stop_(std::move(stop)),
        steps_(metrics.Counter("actor_env_steps_total", "Steps that replay has acknowledged.")),
        episodes_(metrics.Counter("actor_episodes_total", "Training episodes that ended.")),
        successes_(metrics.Counter("actor_successes_total", "Those that reached their goal.")),
        dropped_(metrics.Counter("actor_dropped_episodes_total", "Unstable episodes.")),
        evaluations_(metrics.Counter("actor_evaluations_total", "Evaluations run.")),
        policy_updates_(metrics.Gauge("actor_policy_updates", "Updates of the policy in use.")) {}

  // Returns OK when the run is finished.
  absl::Status WatchPolicy() {
    return Retry(learner_.name, stop_, [&] {
      CallContext context(stop_);
      const auto stream = learner_.stub->WatchPolicy(&context, {});
      for (v1::WatchPolicyResponse message; stream->Read(&message);) policy_.Set(message);
      return FromGrpc(stream->Finish());
    });
  }

  // Returns OK when the run is finished.
  absl::Status EvaluateOnRequest() {
    return Retry(learner_.name, stop_, [&]() -> absl::Status {
      CallContext context(stop_);
      const auto stream = learner_.stub->Evaluate(&context);
      for (v1::EvaluateResponse order; stream->Read(&order);) {
        ASSIGN_OR_RETURN(const PlacedPolicy placed, PlacedPolicy::Decode(order.policy()));
        const EvaluationPlan plan{
            .episodes = order.episodes(), .seed = order.seed(), .threads = AvailableCores()};
        ASSIGN_OR_RETURN(const Evaluation evaluation, placed.Evaluate(plan, stop_));
        evaluations_.Increment();
        dropped_.Increment(static_cast<double>(evaluation.dropped));
        stream->Write(RequestOf(evaluation));
      }
      return FromGrpc(stream->Finish());
    });
  }

  // Holds one round of steps at most, however long replay is away.
  absl::Status Explore(Host& host) {
    std::shared_ptr<const v1::WatchPolicyResponse> message;
    while ((message = policy_.Next(nullptr, absl::Milliseconds(100))) == nullptr) {
      RETURN_IF_ERROR(CheckNotStopped(stop_));
    }
    ASSIGN_OR_RETURN(PlacedPolicy placed, PlacedPolicy::Decode(message->policy()));
    ASSIGN_OR_RETURN(Explorer explorer, NewExplorer(placed, settings_.envs, message->seed()));
    const PolicySpec first = placed.policy.spec();
    host.SetReady();
    while (true) {
      if (const auto newer = policy_.Next(message, absl::ZeroDuration())) {
        message = newer;
        ASSIGN_OR_RETURN(placed, PlacedPolicy::Decode(message->policy()));
        if (placed.policy.spec().env != first.env || placed.policy.spec().task != first.task) {
          return Refused(learner_.name, " has changed to another environment or task");
        }
      }
      policy_updates_.Set(static_cast<double>(message->updates()));
      RETURN_IF_ERROR(PlayAndSend(explorer, placed.policy));
    }
  }

  grpc::Status GetActivity(grpc::ServerContext* /*context*/,
                           const v1::GetActivityRequest* /*request*/,
                           v1::GetActivityResponse* response) override {
    response->set_env_steps(static_cast<int64_t>(steps_.Value()));
    response->set_episodes(static_cast<int64_t>(episodes_.Value()));
    response->set_successes(static_cast<int64_t>(successes_.Value()));
    response->set_dropped_episodes(static_cast<int64_t>(dropped_.Value()));
    response->set_policy_updates(static_cast<int64_t>(policy_updates_.Value()));
    return grpc::Status::OK;
  }

 private:
  absl::Status PlayAndSend(Explorer& explorer, const GoalPolicy& policy) {
    const Explorer::Round round =
        explorer.Play(std::bind_front(&GoalPolicy::Act, &policy), settings_.chunk_steps);
    ASSIGN_OR_RETURN(
        const v1::AddChunksResponse response,
        replay_.Call(&v1::ReplayService::Stub::AddChunks, RequestOf(round.chunks), stop_));
    for (const uint64_t id : response.abandoned_episode_ids()) explorer.Abandon(id);
    steps_.Increment(static_cast<double>(round.steps));
    episodes_.Increment(static_cast<double>(round.episodes));
    successes_.Increment(static_cast<double>(round.successes));
    dropped_.Increment(static_cast<double>(round.dropped_episodes));
    return absl::OkStatus();
  }

  ActorSettings settings_;
  Peer<v1::ReplayService> replay_;
  Peer<v1::LearnerService> learner_;
  std::stop_token stop_;
  Latest<v1::WatchPolicyResponse> policy_;
  prometheus::Counter& steps_;
  prometheus::Counter& episodes_;
  prometheus::Counter& successes_;
  prometheus::Counter& dropped_;
  prometheus::Counter& evaluations_;
  prometheus::Gauge& policy_updates_;
};

}  // namespace

absl::Status ServeActor(const Endpoints& endpoints, const ActorJob& job,
                        const std::stop_token& stop) {
  Metrics metrics;
  TaskGroup tasks(stop);
  Actor actor(job, metrics, tasks.stop());
  ASSIGN_OR_RETURN(Host host,
                   Host::Start(endpoints, actor, v1::ActorService::service_full_name(), metrics));
  return tasks.RunUntilFirstEnds({[&] { return actor.WatchPolicy(); },
                                  [&] { return actor.EvaluateOnRequest(); },
                                  [&] { return actor.Explore(host); }});
}

}  // namespace empower
