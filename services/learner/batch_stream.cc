#include "services/learner/batch_stream.h"

#include <algorithm>

#include "lib/base/random.h"
#include "lib/rpc/repeated.h"

namespace empower {
namespace {

constexpr int64_t kRequestsAhead = 8;

}  // namespace

BatchStream::BatchStream(const std::string& address, const Credentials& credentials,
                         const RunJob& job, const std::stop_token& stop)
    : replay_("replay", address, credentials),
      job_(job),
      schedule_(job.schedule()),
      link_(stop, [this] { Interrupt(); }) {}

BatchStream::~BatchStream() {
  if (stream_ == nullptr) return;
  context_->TryCancel();
  Close().IgnoreError();
}

absl::StatusOr<v1::GetDataInfoResponse> BatchStream::Describe(int64_t least_steps) {
  ASSIGN_OR_RETURN(v1::GetDataInfoResponse info, replay_.Call(&v1::ReplayService::Stub::GetDataInfo,
                                                              v1::GetDataInfoRequest(), stop_));
  const std::string contents =
      absl::StrCat("dataset ", info.data_id(), " and model ", info.model_id());
  if (contents_.empty()) contents_ = contents;
  if (contents != contents_) return Refused("it now has ", contents, ", not ", contents_);
  stored_steps_ = std::max(stored_steps_, least_steps);
  if (info.env_steps() < stored_steps_) {
    return absl::DataLossError(
        absl::StrCat("replay's store has ", info.env_steps(), " of the ", stored_steps_,
                     " steps that it had. Restore it with its -wal file, or start the run afresh"));
  }
  return info;
}

v1::SampleRequest BatchStream::RequestFor(int64_t update) const {
  const LearnerSettings& settings = job_.learner;
  v1::SampleRequest request;
  request.set_rows(static_cast<int32_t>(settings.batch_size));
  request.set_online_rows(static_cast<int32_t>(settings.online_rows()));
  AppendTo(request.mutable_goal_columns(), job_.policy_spec().goal_columns);
  request.add_goal_discounts(settings.discount);
  request.add_goal_discounts(settings.actor_discount);
  if (settings.bonus_form == "window") request.set_bonus_form(v1::BONUS_FORM_WINDOW);
  if (settings.bonus_form == "reward") request.set_bonus_form(v1::BONUS_FORM_REWARD);
  if (settings.bonus_source == "shuffled") request.set_bonus_source(v1::BONUS_SOURCE_SHUFFLED);
  if (settings.bonus_source == "origin") request.set_bonus_source(v1::BONUS_SOURCE_ORIGIN);
  request.set_bonus_steps(static_cast<int32_t>(settings.bonus_steps));
  request.set_span(static_cast<int32_t>(job_.span()));
  request.set_intent_size(static_cast<int32_t>(job_.policy_spec().intent_size()));
  request.set_seed(DeriveSeed(job_.seed, update, 0));
  request.set_min_env_steps(schedule_.StepsNeeded(update));
  request.set_max_env_steps(schedule_.StepsAllowed(update));
  return request;
}

absl::StatusOr<v1::SampleResponse> BatchStream::Next(int64_t update) {
  v1::SampleResponse batch;
  RETURN_IF_ERROR(replay_.Retry(stop_, [&] { return Receive(update, batch); }));
  const PolicySpec spec = job_.policy_spec();
  const int64_t rows = job_.learner.batch_size;
  const int64_t span = job_.span();
  const int64_t spans = span > 0 ? rows : 0;
  if (batch.observations_size() != rows * spec.observation_size ||
      batch.actions_size() != rows * spec.action_size ||
      batch.goals_size() != rows * 2 * std::ssize(spec.goal_columns) ||
      batch.bonus_targets_size() != rows ||
      batch.span_actions_size() != rows * span * spec.action_size ||
      batch.span_observations_size() != rows * span * spec.observation_size ||
      batch.span_steps_size() != spans || batch.terminated_size() != spans ||
      batch.intents_size() != rows * spec.intent_size()) {
    return Invalid(replay_.name, " sent a batch of other sizes than were asked for");
  }
  stored_steps_ = batch.env_steps();
  return batch;
}

absl::Status BatchStream::Receive(int64_t update, v1::SampleResponse& batch) {
  if (stream_ == nullptr) {
    RETURN_IF_ERROR(Describe().status());
    context_ = std::make_unique<CallContext>(stop_);
    stream_ = replay_.stub->Sample(context_.get());
    requested_ = update - 1;
  }
  // A failed write needs no handling: batches that have arrived are read, and then the read fails.
  while (requested_ < std::min(update + kRequestsAhead, schedule_.total_updates())) {
    stream_->Write(RequestFor(++requested_));
  }
  if (stream_->Read(&batch)) return absl::OkStatus();
  const absl::Status status = Close();
  return status.ok() ? absl::UnavailableError("the stream ended") : status;
}

absl::Status BatchStream::Close() { return FromGrpc(std::exchange(stream_, nullptr)->Finish()); }

}  // namespace empower
