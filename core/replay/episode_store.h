#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/time/time.h>

#include <cstdint>
#include <deque>
#include <list>
#include <optional>
#include <vector>

#include "core/replay/chunk.h"
#include "core/replay/episode_pool.h"

namespace empower {

// How many removed episodes are remembered, so that a late repeat of a chunk is not stored anew.
inline constexpr int64_t kRememberedRemovals = 65'536;

// The online episodes in memory, assembled from chunks. Not thread-safe.
class EpisodeStore {
 public:
  enum class Outcome : uint8_t {
    kStored,
    kRepeated,   // It was stored before.
    kAbandoned,  // Its episode is closed or gone, or the chunk does not continue it.
  };

  struct Unscored {
    uint64_t id;
    Matrix observations;
  };

  EpisodeStore(int64_t observation_size, int64_t action_size)
      : observation_size_(observation_size), action_size_(action_size) {}

  // `chunk` must be valid, and not a drop: Remove does that.
  Outcome Add(const Chunk& chunk, absl::Time now);
  // Notes that the episode's actor is alive.
  void Touch(uint64_t id, absl::Time now);
  void TouchAll(absl::Time now);
  // Returns whether the episode was there. Its later chunks are abandoned either way.
  bool Remove(uint64_t id);
  // Removes the oldest episodes until the rest fit, and returns their ids.
  std::vector<uint64_t> EvictDownTo(int64_t capacity_bytes);
  // Chunks that truncate the open episodes not heard of since `cutoff`.
  std::vector<Chunk> ClosersForIdle(absl::Time cutoff) const;

  // An ended episode that has no scores yet.
  std::optional<Unscored> NextUnscored() const;
  bool HasUnscored() const { return !unscored_.empty(); }
  // Returns whether the episode is still there.
  bool SetScores(uint64_t id, EpisodeScores scores);

  // Valid until the store next changes.
  const EpisodePool& Pool();
  int64_t bytes() const { return bytes_; }
  int64_t episodes() const { return std::ssize(entries_); }

 private:
  struct Entry {
    uint64_t id;
    Episode episode;
  };

  static int64_t BytesUsedBy(const Episode& episode);

  int64_t observation_size_;
  int64_t action_size_;
  std::list<Entry> entries_;  // Oldest first.
  absl::flat_hash_map<uint64_t, std::list<Entry>::iterator> by_id_;
  absl::flat_hash_map<uint64_t, absl::Time> open_;  // When each was last heard of.
  absl::flat_hash_set<uint64_t> unscored_;
  absl::flat_hash_set<uint64_t> removed_;
  std::deque<uint64_t> removal_order_;
  int64_t bytes_ = 0;
  EpisodePool pool_;
  bool pool_is_stale_ = false;
};

}  // namespace empower
