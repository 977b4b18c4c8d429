#include "services/learner/batch_stream.h"

#include <algorithm>

#include "services/rpc/messages.h"

namespace empower {
namespace {

constexpr int64_t kRequestsAhead = 8;

}  // namespace

BatchStream::BatchStream(const std::string& address, const Credentials& credentials,
                         const RunJob& job, Metrics& metrics, const std::stop_token& stop)
    : replay_("replay", address, credentials),
      job_(job),
      waited_(metrics.Counter("learner_batch_wait_seconds_total", "Time without a batch.")),
      link_(stop, [this] { source_.request_stop(); }) {}

BatchStream::~BatchStream() {
  queue_.reset();
  if (stream_ == nullptr) return;
  context_->TryCancel();
  Close().IgnoreError();
}

absl::StatusOr<DataInfo> BatchStream::Describe() {
  ASSIGN_OR_RETURN(
      const v1::GetDataInfoResponse info,
      replay_.Call(&v1::ReplayService::Stub::GetDataInfo, v1::GetDataInfoRequest(), stop_));
  const std::string contents =
      absl::StrCat("dataset ", info.data_id(), " and model ", info.model_id());
  if (contents_.empty()) contents_ = contents;
  if (contents != contents_) return Refused("it now has ", contents, ", not ", contents_);
  RETURN_IF_ERROR(CheckNoStepsLost(info.env_steps(), stored_steps_));
  return FromMessage(info);
}

absl::Status BatchStream::Start(const TensorFile& /*checkpoint*/, const History& history) {
  stored_steps_ = history.env_steps;
  RETURN_IF_ERROR(Describe().status());
  queue_ = std::make_unique<BatchQueue>(
      std::bind_front(&BatchStream::Fetch, this), [this] { source_.request_stop(); },
      history.updates + 1, job_.schedule().total_updates());
  return absl::OkStatus();
}

absl::StatusOr<Batch> BatchStream::Next(int64_t /*update*/) {
  absl::Duration idle;
  absl::StatusOr<Batch> batch = queue_->Pop(idle);
  waited_.Increment(absl::ToDoubleSeconds(idle));
  return batch;
}

absl::StatusOr<Batch> BatchStream::Fetch(int64_t update) {
  v1::SampleResponse message;
  RETURN_IF_ERROR(replay_.Retry(stop_, [&] { return Receive(update, message); }));
  stored_steps_ = message.env_steps();
  const BatchPlan plan = job_.BatchPlanFor(update);
  const WorldSpec& world = job_.world->spec();
  return Within(
      replay_.name,
      FromMessage(message, plan.rows, plan.FieldWidths(world.observation_size, world.action_size)));
}

absl::Status BatchStream::Receive(int64_t update, v1::SampleResponse& batch) {
  if (stream_ == nullptr) {
    RETURN_IF_ERROR(Describe().status());
    context_ = std::make_unique<CallContext>(stop_);
    stream_ = replay_.stub->Sample(context_.get());
    requested_ = update - 1;
  }
  // A failed write needs no handling: batches that have arrived are read, and then the read fails.
  while (requested_ < std::min(update + kRequestsAhead, job_.schedule().total_updates())) {
    stream_->Write(ToMessage(job_.BatchPlanFor(++requested_)));
  }
  if (stream_->Read(&batch)) return absl::OkStatus();
  const absl::Status status = Close();
  return status.ok() ? absl::UnavailableError("the stream ended") : status;
}

absl::Status BatchStream::Close() { return FromGrpc(std::exchange(stream_, nullptr)->Finish()); }

}  // namespace empower
