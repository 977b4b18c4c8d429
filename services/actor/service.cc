#include "services/actor/service.h"

#include <absl/log/absl_log.h>
#include <absl/time/clock.h>

#include <random>

#include "core/run/actor.h"
#include "empower/v1/actor.grpc.pb.h"
#include "empower/v1/learner.grpc.pb.h"
#include "lib/base/latest.h"
#include "lib/base/random.h"
#include "lib/base/threads.h"
#include "services/actor/sender.h"
#include "services/rpc/client.h"
#include "services/rpc/host.h"
#include "services/rpc/messages.h"
#include "services/rpc/remote_estimator.h"

namespace empower {
namespace {

constexpr absl::Duration kTick = absl::Milliseconds(100);

absl::Status CheckSameFiles(const WorldSpec& world, const v1::WatchPolicyResponse& message) {
  if (!message.has_setting() || message.setting().world_files() == world.Fingerprint())
    return absl::OkStatus();
  return Refused("this actor's ", world.name, " or its model differs from the learner's");
}

// Three loops, each for its own thread, and the handler that reports on them.
class ActorHandler final : public v1::ActorService::Service {
 public:
  ActorHandler(const ActorJob& job, const Credentials& credentials, Metrics& metrics,
               const std::stop_token& stop)
      : calls_(v1::ActorService::service_full_name(), metrics),
        learner_("the learner", job.learner, credentials),
        stop_(stop),
        sender_(job.replay, credentials, metrics, stop),
        evaluations_(metrics.Counter("actor_evaluations_total", "Evaluations run.")),
        policy_updates_(metrics.Gauge("actor_policy_updates", "Updates of the policy in use.")),
        policy_age_(
            metrics.Gauge("actor_policy_age_seconds", "Age of the weights in the last round.")) {}

  // Returns OK when the run is finished.
  absl::Status WatchPolicy() {
    return learner_.Retry(stop_, [&] {
      CallContext context(stop_);
      const auto stream = learner_.stub->WatchPolicy(&context, {});
      for (v1::WatchPolicyResponse message; stream->Read(&message);)
        policy_.Set({.message = message, .at = absl::Now()});
      return FromGrpc(stream->Finish());
    });
  }

  // Returns OK when the run is finished.
  absl::Status EvaluateOnRequest() {
    return learner_.Retry(stop_, [&]() -> absl::Status {
      CallContext context(stop_);
      const auto stream = learner_.stub->Evaluate(&context);
      for (v1::EvaluateResponse order; stream->Read(&order);) {
        ASSIGN_OR_RETURN(const PlacedPolicy placed, PlacedPolicy::Decode(order.policy()));
        const EvaluationPlan plan{
            .episodes = order.episodes(), .seed = order.seed(), .threads = AvailableCores()};
        ASSIGN_OR_RETURN(const Evaluation evaluation, placed.Evaluate(plan, stop_));
        evaluations_.Increment();
        sender_.dropped.Increment(static_cast<double>(evaluation.dropped));
        stream->Write(ToMessage(evaluation));
      }
      return FromGrpc(stream->Finish());
    });
  }

  absl::Status Explore(Host& host, const SkillDetours& detours) {
    std::shared_ptr<const Received> held;
    while ((held = policy_.Next(nullptr, kTick)) == nullptr) {
      RETURN_IF_ERROR(CheckNotStopped(stop_));
      sender_.waited.Increment(absl::ToDoubleSeconds(kTick));
      ABSL_LOG_EVERY_N_SEC(INFO, 30) << "waiting for a first policy from " << learner_.name;
    }
    ASSIGN_OR_RETURN(PlacedPolicy placed, PlacedPolicy::Decode(held->message.policy()));
    RETURN_IF_ERROR(CheckSameFiles(placed.world->spec(), held->message));
    const PolicySpec first = placed.policy.spec();
    std::random_device entropy;
    const uint64_t id_seed = DeriveSeed(entropy(), entropy(), entropy());
    ASSIGN_OR_RETURN(Actor actor, Actor::Start(*placed.world, first.task, detours,
                                               held->message.seed(), id_seed));
    host.SetReady();
    while (true) {
      if (const auto newer = policy_.Next(held, absl::ZeroDuration())) {
        held = newer;
        ASSIGN_OR_RETURN(placed, PlacedPolicy::Decode(held->message.policy()));
        if (placed.policy.spec().env != first.env || placed.policy.spec().task != first.task) {
          return Refused(learner_.name, " has changed to another environment or task");
        }
        RETURN_IF_ERROR(CheckSameFiles(placed.world->spec(), held->message));
      }
      ASSIGN_OR_RETURN(Explorer::Round round, actor.Play(placed.policy));
      policy_updates_.Set(static_cast<double>(held->message.updates()));
      policy_age_.Set(absl::ToDoubleSeconds(absl::Now() - held->at));
      ASSIGN_OR_RETURN(
          const std::vector<uint64_t> abandoned,
          sender_.Send(std::move(round), placed.world->spec(), held->message.setting().data_id()));
      for (const uint64_t id : abandoned) actor.explorer.Abandon(id);
    }
  }

  grpc::Status GetActivity(grpc::ServerContext* /*context*/,
                           const v1::GetActivityRequest* /*request*/,
                           v1::GetActivityResponse* response) override {
    return calls_.Unary("GetActivity", [&]() -> absl::Status {
      response->set_env_steps(static_cast<int64_t>(sender_.steps.Value()));
      response->set_episodes(static_cast<int64_t>(sender_.episodes.Value()));
      response->set_successes(static_cast<int64_t>(sender_.successes.Value()));
      response->set_dropped_episodes(static_cast<int64_t>(sender_.dropped.Value()));
      response->set_policy_updates(static_cast<int64_t>(policy_updates_.Value()));
      return absl::OkStatus();
    });
  }

  const Calls& calls() const { return calls_; }

 private:
  struct Received {
    v1::WatchPolicyResponse message;
    absl::Time at;
  };

  Calls calls_;
  Peer<v1::LearnerService> learner_;
  std::stop_token stop_;
  Latest<Received> policy_;
  Sender sender_;
  prometheus::Counter& evaluations_;
  prometheus::Gauge& policy_updates_;
  prometheus::Gauge& policy_age_;
};

}  // namespace

absl::Status ServeActor(const Endpoints& endpoints, const ActorJob& job,
                        const std::stop_token& stop) {
  Metrics metrics;
  TaskGroup tasks(stop);
  ASSIGN_OR_RETURN(const Credentials credentials, Credentials::Load(endpoints.secrets, kRunToken));
  ActorHandler actor(job, credentials, metrics, tasks.stop());
  ASSIGN_OR_RETURN(Host host, Host::Start(endpoints, actor, actor.calls(), kRunToken));
  const auto explore = [&]() -> absl::Status {
    SkillDetours detours{.settings = job.settings};
    if (job.settings.skill_share > 0) {
      ASSIGN_OR_RETURN(const Credentials query, Credentials::Load(endpoints.secrets, kQueryToken));
      ASSIGN_OR_RETURN(detours, ConnectSkills(job.settings, job.estimator, query, tasks.stop()));
    }
    return actor.Explore(host, detours);
  };
  return tasks.RunUntilFirstEnds(
      {[&] { return actor.WatchPolicy(); }, [&] { return actor.EvaluateOnRequest(); }, explore});
}

}  // namespace empower
