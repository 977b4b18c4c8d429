#include "services/actor/explorer.h"

#include <utility>

#include "lib/base/random.h"

namespace empower {

Explorer::Explorer(std::vector<std::unique_ptr<GoalTask>> tasks, uint64_t seed, uint64_t id_seed)
    : seed_(seed), id_seed_(id_seed) {
  for (auto& task : tasks) Restart(slots_.emplace_back(std::move(task)));
}

void Explorer::Restart(Slot& slot) {
  slot.seed = DeriveSeed(seed_, episodes_started_, 0);
  slot.task->Reset(slot.seed);
  slot.chunk = {.episode_id = DeriveSeed(id_seed_, episodes_started_++)};
  slot.steps = 0;
  Append(slot.chunk.observations, slot.task->observation());
}

void Explorer::Cut(Slot& slot, Round& round) {
  Chunk next{.episode_id = slot.chunk.episode_id, .offset = slot.steps};
  Append(next.observations, slot.task->observation());
  round.chunks.push_back(std::exchange(slot.chunk, std::move(next)));
}

void Explorer::Advance(Slot& slot, std::span<const float> action, Round& round) {
  const StepResult result = slot.task->Step(action);
  if (result.unstable) {
    round.chunks.push_back({.episode_id = slot.chunk.episode_id, .ending = Ending::kDropped});
    ++round.dropped_episodes;
    Restart(slot);
    return;
  }
  ++slot.steps;
  Append(slot.chunk.actions, action);
  Append(slot.chunk.observations, slot.task->observation());
  if (!result.ended()) return;
  slot.chunk.ending = result.terminated ? Ending::kTerminated : Ending::kTruncated;
  ++round.episodes;
  round.successes += result.success ? 1 : 0;
  Cut(slot, round);
  Restart(slot);
}

absl::StatusOr<Explorer::Round> Explorer::Play(const Behaviour& behaviour, int64_t steps) {
  Round round;
  const Matrix no_rows{.columns = std::ssize(slots_.front().task->observation())};
  for (int64_t step = 0; step < steps; ++step) {
    situation_ = {
        .observations = no_rows, .goals = no_rows, .intents = std::move(situation_.intents)};
    for (const Slot& slot : slots_) {
      situation_.observations.Append(slot.task->observation());
      situation_.goals.Append(slot.task->goal());
      situation_.seeds.push_back(slot.seed);
      situation_.steps.push_back(slot.steps);
    }
    ASSIGN_OR_RETURN(const Matrix actions,
                     behaviour(situation_, DeriveSeed(seed_, steps_played_++, 1)));
    for (int64_t row = 0; Slot& slot : slots_) {
      if (situation_.intents.rows() > 0) Append(slot.chunk.intents, situation_.intents.Row(row));
      Advance(slot, actions.Row(row++), round);
    }
  }
  for (Slot& slot : slots_) {
    if (!slot.chunk.actions.empty()) Cut(slot, round);
  }
  return round;
}

void Explorer::Abandon(uint64_t episode_id) {
  for (Slot& slot : slots_) {
    if (slot.chunk.episode_id == episode_id) Restart(slot);
  }
}

}  // namespace empower
