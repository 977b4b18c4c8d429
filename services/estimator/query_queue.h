#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "core/estimator/model.h"
#include "lib/base/matrix.h"
#include "lib/base/settings.h"
#include "lib/base/status.h"

namespace empower {

struct QueueSettings {
  int64_t max_queries = 256;
  int64_t max_states = 262'144;

  void Bind(SettingsTable& table) {
    table.Add("queue.max_queries", max_queries, {1, 10'000}, "queries in hand before refusing more",
              kNotOnLearning);
    table.Add("queue.max_states", max_states, {1, 1e8}, "states in hand before refusing more",
              kNotOnLearning);
  }
};

// Shares a few threads among many queries. Small ones that wait are merged into one pass, and large
// ones take turns in slices, so that neither kind holds the other up. Nothing waits for company: a
// query starts as soon as a thread is free. Thread-safe.
class QueryQueue {
 public:
  // `on_pass` is told how many queries each pass serves, on the thread that is about to make it.
  QueryQueue(const QueueSettings& settings, int threads, std::function<void(int64_t)> on_pass);
  // No Score may be running.
  ~QueryQueue();

  // Counts towards the queue's limits while it lives.
  using Place = std::shared_ptr<void>;
  // RESOURCE_EXHAUSTED if the queue is full. While it keeps refusing, it also keeps its backlog
  // short, so that what it does take is answered promptly and an overload leaves little behind.
  absl::StatusOr<Place> Admit(int64_t rows);

  // Model::Empowerment for states of the right width, if Admit takes them. CANCELLED, with the rest
  // of the work dropped, soon after `abandoned` returns true.
  absl::StatusOr<std::vector<float>> Score(const Model& model, const Matrix& states,
                                           const std::function<bool()>& abandoned);

 private:
  struct Query {
    const Model& model;
    const Matrix& states;
    std::vector<float> values;
    int64_t started = 0;  // Rows handed to a thread.
    int64_t finished = 0;
    absl::Status status;
  };

  struct Slice {
    Query* query;
    int64_t first;
    int64_t rows;
  };

  void Work();
  std::vector<Slice> TakePass() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  absl::Status MakePass(const std::vector<Slice>& pass) const;

  const QueueSettings settings_;
  const std::function<void(int64_t)> on_pass_;

  absl::Mutex mu_;
  std::deque<Query*> waiting_ ABSL_GUARDED_BY(mu_);  // Those with rows not yet started.
  int64_t queries_ ABSL_GUARDED_BY(mu_) = 0;
  int64_t states_ ABSL_GUARDED_BY(mu_) = 0;
  absl::Time refused_at_ ABSL_GUARDED_BY(mu_) = absl::InfinitePast();
  bool closing_ ABSL_GUARDED_BY(mu_) = false;
  std::vector<std::jthread> threads_;
};

}  // namespace empower
