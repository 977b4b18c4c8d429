#include "services/estimator/query_queue.h"

#include <absl/time/clock.h>

#include <algorithm>
#include <utility>

namespace empower {
namespace {

// Queries up to this size are limited by their number alone.
constexpr int64_t kSmallQueryStates = 32;

}  // namespace

QueryQueue::QueryQueue(const QueueSettings& settings, int threads,
                       std::function<void(int64_t)> on_pass)
    : settings_(settings), on_pass_(std::move(on_pass)), threads_(threads) {
  for (std::jthread& thread : threads_) thread = std::jthread([this] { Work(); });
}

QueryQueue::~QueryQueue() {
  const absl::MutexLock lock(mu_);
  closing_ = true;
}

absl::StatusOr<QueryQueue::Place> QueryQueue::Admit(int64_t rows) {
  const absl::Time now = absl::Now();
  const absl::MutexLock lock(mu_);
  // An idle queue takes any query, so that no size is refused for ever.
  const bool full =
      queries_ >= settings_.max_queries || (queries_ > 0 && states_ + rows > settings_.max_states);
  const bool shed = now - refused_at_ < absl::Seconds(1) && states_ > settings_.max_states / 4 &&
                    rows > kSmallQueryStates;
  if (full || shed) {
    refused_at_ = now;
    return absl::ResourceExhaustedError(absl::StrCat("the queue is full, with ", queries_,
                                                     " queries of ", states_, " states in all"));
  }
  ++queries_;
  states_ += rows;
  return Place(nullptr, [this, rows](void*) {
    const absl::MutexLock leaving(mu_);
    --queries_;
    states_ -= rows;
  });
}

absl::StatusOr<std::vector<float>> QueryQueue::Score(const Model& model, const Matrix& states,
                                                     const std::function<bool()>& abandoned) {
  const int64_t rows = states.rows();
  Query query{.model = model, .states = states, .values = std::vector<float>(rows)};
  if (rows == 0) return query.values;
  ASSIGN_OR_RETURN(const Place place, Admit(rows));
  {
    const absl::MutexLock lock(mu_);
    waiting_.push_back(&query);
    const auto done = [&] { return query.finished == rows; };
    // Asking costs a system call, so in a crowd each query asks less often.
    while (!mu_.AwaitWithTimeout(absl::Condition(&done), absl::Milliseconds(10) * queries_)) {
      if (!abandoned()) continue;
      std::erase(waiting_, &query);
      query.finished += rows - std::exchange(query.started, rows);
      query.status = absl::CancelledError("the caller has gone or its deadline has passed");
    }
  }
  RETURN_IF_ERROR(query.status);
  RETURN_IF_ERROR(CheckResults(query.values));
  return std::move(query.values);
}

std::vector<QueryQueue::Slice> QueryQueue::TakePass() {
  std::vector<Slice> pass;
  const Model* model = &waiting_.front()->model;
  int64_t room = model->slice_states();
  while (room > 0 && !waiting_.empty() && &waiting_.front()->model == model) {
    Query* query = waiting_.front();
    waiting_.pop_front();
    const int64_t rows = std::min(room, query->states.rows() - query->started);
    pass.push_back({.query = query, .first = query->started, .rows = rows});
    room -= rows;
    query->started += rows;
    if (query->started < query->states.rows()) waiting_.push_back(query);
  }
  return pass;
}

// Needs no lock: each slice's rows belong to this pass alone, and its query waits for them.
absl::Status QueryQueue::MakePass(const std::vector<Slice>& pass) const {
  on_pass_(std::ssize(pass));
  std::vector<float> states;
  for (const auto& [query, first, rows] : pass) Append(states, query->states.Rows(first, rows));
  const std::vector<float> values = pass.front().query->model.Score(states);
  for (auto value = values.begin(); const auto& [query, first, rows] : pass) {
    value = std::ranges::copy_n(value, rows, query->values.begin() + first).in;
  }
  return absl::OkStatus();
}

void QueryQueue::Work() {
  const auto ready = [this]()
                         ABSL_SHARED_LOCKS_REQUIRED(mu_) { return closing_ || !waiting_.empty(); };
  while (true) {
    std::vector<Slice> pass;
    {
      const absl::MutexLock lock(mu_, absl::Condition(&ready));
      if (closing_) return;
      pass = TakePass();
    }
    const absl::Status status = Catching([&] { return MakePass(pass); });
    const absl::MutexLock lock(mu_);
    for (const Slice& slice : pass) {
      slice.query->status.Update(status);
      slice.query->finished += slice.rows;
    }
  }
}

}  // namespace empower
