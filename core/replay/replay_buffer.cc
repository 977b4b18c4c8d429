#include "core/replay/replay_buffer.h"

#include <absl/cleanup/cleanup.h>
#include <absl/time/clock.h>

#include <algorithm>
#include <utility>

#include "lib/base/threads.h"

namespace empower {
namespace {

// Waits on a held mutex, and adds the time that took to `waited`.
template <typename Predicate>
bool TimedAwait(absl::Mutex& mu, const Predicate& ready, absl::Duration patience,
                absl::Duration& waited) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu) {
  const absl::Time start = absl::Now();
  const bool met = mu.AwaitWithTimeout(absl::Condition(&ready), patience);
  waited += absl::Now() - start;
  return met;
}

}  // namespace

absl::StatusOr<std::unique_ptr<ReplayBuffer>> ReplayBuffer::Open(
    const ReplaySettings& settings, const fs::path& store, Dataset dataset,
    const ScoringModel& model, absl::Time now, const std::stop_token& stop) {
  ASSIGN_OR_RETURN(Journal journal, Journal::Open(store, dataset.Id(), model.id));
  std::vector<float> scores;
  if (model.score != nullptr) {
    ASSIGN_OR_RETURN(scores,
                     journal.Scores([&] { return ScoreDataset(dataset, model.score, stop); }));
  }
  OfflineData offline = OfflineData::From(dataset, std::move(scores));
  dataset = {};  // Freed before the online episodes come in.
  offline.info.model_id = model.id;
  offline.info.model_env = model.env;
  std::unique_ptr<ReplayBuffer> buffer(
      new ReplayBuffer(settings, std::move(offline), model.score, std::move(journal)));
  RETURN_IF_ERROR(buffer->Restore(now, stop));
  return buffer;
}

ReplayBuffer::ReplayBuffer(const ReplaySettings& settings, OfflineData offline, Scorer score,
                           Journal journal)
    : settings_(settings),
      offline_(std::move(offline)),
      score_(std::move(score)),
      journal_(std::move(journal)),
      store_(offline_.observation_size(), offline_.action_size()) {
  for (const Episode& episode : offline_.episodes) offline_pool_.Add(episode);
}

absl::Status ReplayBuffer::Restore(absl::Time now, const std::stop_token& stop) {
  const absl::MutexLock writing(write_mu_);
  return journal_.Read([&](const Changes& changes) -> absl::Status {
    RETURN_IF_ERROR(CheckNotStopped(stop));
    RETURN_IF_ERROR(Validate(changes.chunks));
    const absl::MutexLock lock(mu_);
    for (const Chunk& chunk : changes.chunks) store_.Add(chunk, now);
    for (const auto& [id, values] : changes.scores) {
      if (offline_.is_scored()) store_.SetScores(id, offline_.ScoresOf(values, id));
    }
    for (const uint64_t id : changes.removals) store_.Remove(id);
    pacer_.Receive(changes.env_steps);
    pacer_.SetUnscored(NeedsScores());
    return absl::OkStatus();
  });
}

absl::Status ReplayBuffer::Validate(const std::vector<Chunk>& chunks) const {
  for (size_t i = 0; i < chunks.size(); ++i) {
    RETURN_IF_ERROR(
        Within(absl::StrCat("chunks[", i, "]"),
               chunks[i].Validate(offline_.observation_size(), offline_.action_size())));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<uint64_t>> ReplayBuffer::Add(std::vector<Chunk> chunks, absl::Time now,
                                                        absl::Duration patience) {
  RETURN_IF_ERROR(Validate(chunks));
  {
    const absl::MutexLock lock(mu_);
    for (const Chunk& chunk : chunks) store_.Touch(chunk.episode_id, now);
    // One at a time, or every waiting actor would slip through the same opening.
    const auto admitted = [&]() ABSL_SHARED_LOCKS_REQUIRED(mu_) {
      return !admitting_ && pacer_.AdmitsActors();
    };
    if (!TimedAwait(mu_, admitted, patience, stats_.actors_waited)) {
      return absl::UnavailableError("the actors are ahead of the learner");
    }
    admitting_ = true;
  }
  const absl::Cleanup admit_next = [&] {
    const absl::MutexLock lock(mu_);
    admitting_ = false;
  };
  const absl::MutexLock writing(write_mu_);
  return Store(std::move(chunks), now);
}

absl::StatusOr<std::vector<uint64_t>> ReplayBuffer::Store(std::vector<Chunk> chunks,
                                                          absl::Time now) {
  RETURN_IF_ERROR(journal_status_);
  std::vector<uint64_t> abandoned;
  Changes changes;
  {
    const absl::MutexLock lock(mu_);
    for (Chunk& chunk : chunks) {
      if (chunk.ending == Ending::kDropped) {
        stats_.dropped_episodes += store_.Remove(chunk.episode_id) ? 1 : 0;
        changes.removals.push_back(chunk.episode_id);
        continue;
      }
      switch (store_.Add(chunk, now)) {
        case EpisodeStore::Outcome::kStored:
          changes.chunks.push_back(std::move(chunk));
          break;
        case EpisodeStore::Outcome::kRepeated:
          ++stats_.repeated_chunks;
          break;
        case EpisodeStore::Outcome::kAbandoned:
          abandoned.push_back(chunk.episode_id);
          break;
      }
    }
    for (const uint64_t id : store_.EvictDownTo(settings_.capacity_bytes)) {
      ++stats_.evicted_episodes;
      changes.removals.push_back(id);
    }
  }
  RETURN_IF_ERROR(Record(std::move(changes)));
  return abandoned;
}

absl::Status ReplayBuffer::Record(Changes changes) {
  const bool changed =
      !changes.chunks.empty() || !changes.scores.empty() || !changes.removals.empty();
  if (!changed || !journal_status_.ok()) return journal_status_;
  int64_t steps = 0;
  for (const Chunk& chunk : changes.chunks)
    steps += std::ssize(chunk.actions) / offline_.action_size();
  changes.env_steps = stats().env_steps + steps;
  journal_status_ = journal_.Write(changes);
  // Steps count only once they are on disk, so a learner can hold a restarted replay to the count.
  const absl::MutexLock lock(mu_);
  if (journal_status_.ok()) pacer_.Receive(steps);
  pacer_.SetUnscored(NeedsScores());
  return journal_status_;
}

absl::StatusOr<Batch> ReplayBuffer::Sample(const BatchPlan& plan, absl::Duration patience) {
  RETURN_IF_ERROR(plan.Validate(offline_.observation_size(), offline_.action_size()));
  const absl::MutexLock lock(mu_);
  pacer_.SetWindow(plan.min_env_steps, plan.max_env_steps);
  const auto enough = [&]() ABSL_SHARED_LOCKS_REQUIRED(mu_) {
    return pacer_.env_steps() >= plan.min_env_steps && pacer_.IsScoredUntil(plan.min_env_steps);
  };
  if (!TimedAwait(mu_, enough, patience, stats_.learner_waited)) {
    if (!pacer_.IsScoredUntil(plan.min_env_steps))
      return absl::UnavailableError("the estimator has not scored the newest episodes");
    return absl::UnavailableError(absl::StrCat("the learner needs ", plan.min_env_steps,
                                               " steps, and actors have sent ",
                                               pacer_.env_steps()));
  }
  Batch batch = SampleBatch(plan, offline_pool_, store_.Pool());
  batch.env_steps = pacer_.env_steps();
  return batch;
}

absl::StatusOr<bool> ReplayBuffer::ScoreNext(absl::Duration patience) {
  std::optional<EpisodeStore::Unscored> episode;
  {
    const absl::MutexLock lock(mu_);
    if (mu_.AwaitWithTimeout(absl::Condition(this, &ReplayBuffer::NeedsScores), patience))
      episode = store_.NextUnscored();
  }
  if (!episode.has_value()) return false;
  RETURN_IF_ERROR(Score(*episode));
  return true;
}

absl::Status ReplayBuffer::Score(const EpisodeStore::Unscored& episode) {
  const absl::StatusOr<std::vector<float>> values = score_(episode.observations);
  // States that the estimator cannot score are as useless as an unstable simulator's.
  const bool unusable = absl::IsInvalidArgument(values.status());
  if (!unusable) RETURN_IF_ERROR(values.status());

  const absl::MutexLock writing(write_mu_);
  if (unusable) {
    return Store({{.episode_id = episode.id, .ending = Ending::kDropped}}, absl::Now()).status();
  }
  EpisodeScores scores = offline_.ScoresOf(*values, episode.id);
  {
    const absl::MutexLock lock(mu_);
    if (!store_.SetScores(episode.id, std::move(scores))) return absl::OkStatus();
  }
  return Record({.scores = {{episode.id, *values}}});
}

absl::Status ReplayBuffer::CommitAndBegin() {
  const absl::MutexLock writing(write_mu_);
  if (journal_status_.ok()) journal_status_ = journal_.CommitAndBegin();
  return journal_status_;
}

absl::Status ReplayBuffer::CloseIdle(absl::Time now) {
  const absl::MutexLock writing(write_mu_);
  std::vector<Chunk> closers;
  {
    const absl::MutexLock lock(mu_);
    closers = store_.ClosersForIdle(now - absl::Seconds(settings_.idle_seconds));
  }
  return Store(std::move(closers), now).status();
}

void ReplayBuffer::Wake(absl::Time now) {
  const absl::MutexLock lock(mu_);
  store_.TouchAll(now);
}

DataInfo ReplayBuffer::Describe() const {
  DataInfo info = offline_.info;
  info.env_steps = stats().env_steps;
  return info;
}

ReplayBuffer::Stats ReplayBuffer::stats() const {
  const absl::MutexLock lock(mu_);
  Stats stats = stats_;
  stats.env_steps = pacer_.env_steps();
  stats.episodes = store_.episodes();
  stats.bytes = store_.bytes();
  return stats;
}

}  // namespace empower
