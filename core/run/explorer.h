#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "core/replay/chunk.h"
#include "lib/base/matrix.h"
#include "lib/base/random.h"
#include "lib/data/policy_input.h"
#include "lib/data/tensor_file.h"
#include "lib/envs/environment.h"

namespace empower {

// Steps a batch of tasks together and cuts their episodes into chunks. Not thread-safe.
class Explorer {
 public:
  // Gives an action for each row, with a seed for its noise.
  using Behaviour = std::function<absl::StatusOr<Matrix>(PolicyInput&, uint64_t)>;

  struct Round {
    std::vector<Chunk> chunks;
    int64_t episodes = 0;
    int64_t successes = 0;
    int64_t dropped_episodes = 0;
  };

  // `seed` decides what happens. `id_seed` decides the episode ids, and must never be used again.
  Explorer(std::vector<std::unique_ptr<GoalTask>> tasks, uint64_t seed, uint64_t id_seed);

  // Steps every task `steps` times, starting new episodes as old ones end. An episode in which the
  // simulator became unstable ends with an empty chunk that drops it.
  absl::StatusOr<Round> Play(const Behaviour& behaviour, int64_t steps);
  // Replaces the episode, if it is still running, with a new one.
  void Abandon(uint64_t episode_id);

  // Where it stands between two rounds. Restore gets back there by playing the running episodes'
  // actions again; on error it changes nothing.
  TensorFile Save() const;
  absl::Status Restore(const TensorFile& saved);

 private:
  struct Slot {
    std::unique_ptr<GoalTask> task;
    int64_t episode = 0;  // Its number among this explorer's.
    Chunk chunk;          // The steps not handed out yet.
    int64_t steps = 0;    // Of the whole episode, as are the actions.
    std::vector<float> actions;
  };

  uint64_t SeedOf(const Slot& slot) const { return DeriveSeed(seed_, slot.episode, 0); }
  void Start(Slot& slot, int64_t episode);
  void Restart(Slot& slot) { Start(slot, episodes_started_++); }
  void Advance(Slot& slot, std::span<const float> action, Round& round);
  // Returns the slot's chunk and begins the next.
  static Chunk Cut(Slot& slot);

  std::vector<Slot> slots_;
  PolicyInput input_;
  uint64_t seed_;
  uint64_t id_seed_;
  int64_t episodes_started_ = 0;
  int64_t steps_played_ = 0;
};

}  // namespace empower
