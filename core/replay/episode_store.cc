#include "core/replay/episode_store.h"

namespace empower {

int64_t EpisodeStore::BytesUsedBy(const Episode& episode) {
  constexpr int64_t kBookkeepingBytes = 256;
  return kBookkeepingBytes +
         ((std::ssize(episode.observations.values) + std::ssize(episode.actions.values) +
           std::ssize(episode.intents.values)) *
          int64_t{sizeof(float)});
}

EpisodeStore::Outcome EpisodeStore::Add(const Chunk& chunk, absl::Time now) {
  const uint64_t id = chunk.episode_id;
  const int64_t steps = std::ssize(chunk.actions) / action_size_;
  if (!by_id_.contains(id)) {
    if (chunk.offset > 0 || steps == 0 || removed_.contains(id)) return Outcome::kAbandoned;
    Episode fresh{.observations = {.columns = observation_size_},
                  .actions = {.columns = action_size_},
                  .intents = {.columns = std::ssize(chunk.intents) / steps}};
    fresh.observations.Append(std::span(chunk.observations).first(observation_size_));
    bytes_ += BytesUsedBy(fresh);
    by_id_[id] = entries_.insert(entries_.end(), {.id = id, .episode = std::move(fresh)});
    open_[id] = now;
  }
  Episode& episode = by_id_[id]->episode;
  if (chunk.offset != episode.steps() || !open_.contains(id)) {
    return chunk.offset <= episode.steps() - steps ? Outcome::kRepeated : Outcome::kAbandoned;
  }
  if (std::ssize(chunk.intents) != steps * episode.intents.columns) return Outcome::kAbandoned;

  bytes_ -= BytesUsedBy(episode);
  episode.observations.Append(std::span(chunk.observations).last(steps * observation_size_));
  episode.actions.Append(chunk.actions);
  episode.intents.Append(chunk.intents);
  bytes_ += BytesUsedBy(episode);
  pool_is_stale_ = true;
  Touch(id, now);
  if (chunk.ending != Ending::kNone) {
    episode.observations.values.shrink_to_fit();
    episode.actions.values.shrink_to_fit();
    episode.intents.values.shrink_to_fit();
    episode.terminated = chunk.ending == Ending::kTerminated;
    open_.erase(id);
    unscored_.insert(id);
  }
  return Outcome::kStored;
}

void EpisodeStore::Touch(uint64_t id, absl::Time now) {
  if (const auto open = open_.find(id); open != open_.end()) open->second = now;
}

void EpisodeStore::TouchAll(absl::Time now) {
  for (auto& [id, heard_at] : open_) heard_at = now;
}

bool EpisodeStore::Remove(uint64_t id) {
  if (removed_.insert(id).second) removal_order_.push_back(id);
  if (std::ssize(removal_order_) > kRememberedRemovals) {
    removed_.erase(removal_order_.front());
    removal_order_.pop_front();
  }
  const auto node = by_id_.extract(id);
  if (node.empty()) return false;
  bytes_ -= BytesUsedBy(node.mapped()->episode);
  entries_.erase(node.mapped());
  open_.erase(id);
  unscored_.erase(id);
  pool_is_stale_ = true;
  return true;
}

std::vector<uint64_t> EpisodeStore::EvictDownTo(int64_t capacity_bytes) {
  std::vector<uint64_t> evicted;
  while (bytes_ > capacity_bytes) Remove(evicted.emplace_back(entries_.front().id));
  return evicted;
}

std::vector<Chunk> EpisodeStore::ClosersForIdle(absl::Time cutoff) const {
  std::vector<Chunk> closers;
  for (const auto& [id, heard_at] : open_) {
    if (heard_at >= cutoff) continue;
    closers.push_back(
        {.episode_id = id, .offset = by_id_.at(id)->episode.steps(), .ending = Ending::kTruncated});
  }
  return closers;
}

std::optional<EpisodeStore::Unscored> EpisodeStore::NextUnscored() const {
  if (unscored_.empty()) return std::nullopt;
  const Entry& entry = *by_id_.at(*unscored_.begin());
  return Unscored{.id = entry.id, .observations = entry.episode.observations};
}

bool EpisodeStore::SetScores(uint64_t id, EpisodeScores scores) {
  if (unscored_.erase(id) == 0) return false;
  by_id_.at(id)->episode.scores = std::move(scores);
  return true;
}

const EpisodePool& EpisodeStore::Pool() {
  if (std::exchange(pool_is_stale_, false)) {
    pool_.Clear();
    for (const Entry& entry : entries_) pool_.Add(entry.episode);
  }
  return pool_;
}

}  // namespace empower
