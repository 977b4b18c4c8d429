#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>

#include <cstdint>
#include <memory>
#include <stop_token>
#include <vector>

#include "core/replay/batch.h"
#include "core/replay/episode_store.h"
#include "core/replay/journal.h"
#include "core/replay/offline_data.h"
#include "core/replay/pacer.h"
#include "core/replay/settings.h"
#include "lib/base/status.h"

namespace empower {

// Offline and online episodes with their pacing and journal. Thread-safe. A wait that outlasts its
// `patience` is UNAVAILABLE and changes nothing. Once the journal has failed, every write fails.
class ReplayBuffer {
 public:
  struct Stats {
    int64_t env_steps = 0;
    int64_t episodes = 0;
    int64_t bytes = 0;
    int64_t repeated_chunks = 0;
    int64_t evicted_episodes = 0;
    int64_t dropped_episodes = 0;
    absl::Duration actors_waited;
    absl::Duration learner_waited;
  };

  // Opens or creates the journal at `store`, scores the dataset unless that has its scores, and
  // takes in its episodes.
  static absl::StatusOr<std::unique_ptr<ReplayBuffer>> Open(const ReplaySettings& settings,
                                                            const fs::path& store, Dataset dataset,
                                                            const ScoringModel& model,
                                                            absl::Time now,
                                                            const std::stop_token& stop);

  // Waits for the pacer, then stores the chunks. Returns the episodes that are abandoned.
  absl::StatusOr<std::vector<uint64_t>> Add(std::vector<Chunk> chunks, absl::Time now,
                                            absl::Duration patience);
  // Sets the pacer's window and waits for its low end.
  absl::StatusOr<Batch> Sample(const BatchPlan& plan, absl::Duration patience);
  // Waits for an ended episode that needs scores, and scores it. Returns whether there was one. For
  // one thread only.
  absl::StatusOr<bool> ScoreNext(absl::Duration patience);
  // Truncates the episodes whose actors have gone silent.
  absl::Status CloseIdle(absl::Time now);
  // Forgives all silence so far, because replay itself was not listening.
  void Wake(absl::Time now);

  // As Journal::CommitAndBegin.
  absl::Status CommitAndBegin();

  const OfflineData& offline() const { return offline_; }
  DataInfo Describe() const;
  Stats stats() const;

 private:
  ReplayBuffer(const ReplaySettings& settings, OfflineData offline, Scorer score, Journal journal);

  absl::Status Restore(absl::Time now, const std::stop_token& stop);
  bool NeedsScores() const ABSL_SHARED_LOCKS_REQUIRED(mu_) {
    return offline_.is_scored() && store_.HasUnscored();
  }
  absl::Status Score(const EpisodeStore::Unscored& episode);
  absl::Status Validate(const std::vector<Chunk>& chunks) const;
  absl::StatusOr<std::vector<uint64_t>> Store(std::vector<Chunk> chunks, absl::Time now)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(write_mu_) ABSL_LOCKS_EXCLUDED(mu_);
  absl::Status Record(Changes changes) ABSL_EXCLUSIVE_LOCKS_REQUIRED(write_mu_)
      ABSL_LOCKS_EXCLUDED(mu_);

  const ReplaySettings settings_;
  const OfflineData offline_;
  const Scorer score_;
  EpisodePool offline_pool_;

  // Orders writers, so that the journal sees changes as the store did. Sampling never takes it.
  absl::Mutex write_mu_ ABSL_ACQUIRED_BEFORE(mu_);
  Journal journal_ ABSL_GUARDED_BY(write_mu_);
  absl::Status journal_status_ ABSL_GUARDED_BY(write_mu_);

  mutable absl::Mutex mu_;
  EpisodeStore store_ ABSL_GUARDED_BY(mu_);
  Pacer pacer_ ABSL_GUARDED_BY(mu_);
  bool admitting_ ABSL_GUARDED_BY(mu_) = false;  // A request has passed the pacer, uncounted yet.
  Stats stats_ ABSL_GUARDED_BY(mu_);
};

}  // namespace empower
