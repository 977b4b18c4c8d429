#include "core/run/explorer.h"

#include <ranges>
#include <utility>

#include "lib/data/metadata.h"

namespace empower {
namespace {

struct SavedExplorer {
  uint64_t seed = 0;
  uint64_t id_seed = 0;
  int64_t episodes_started = 0;
  int64_t steps_played = 0;
  std::vector<int64_t> episodes;  // By slot.
  std::vector<float> intents;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SavedExplorer, seed, id_seed, episodes_started, steps_played,
                                   episodes, intents)

}  // namespace

Explorer::Explorer(std::vector<std::unique_ptr<GoalTask>> tasks, uint64_t seed, uint64_t id_seed)
    : seed_(seed), id_seed_(id_seed) {
  for (auto& task : tasks) Restart(slots_.emplace_back(std::move(task)));
}

void Explorer::Start(Slot& slot, int64_t episode) {
  slot.episode = episode;
  slot.task->Reset(SeedOf(slot));
  slot.chunk = {.episode_id = DeriveSeed(id_seed_, episode)};
  slot.steps = 0;
  slot.actions.clear();
  Append(slot.chunk.observations, slot.task->observation());
}

Chunk Explorer::Cut(Slot& slot) {
  Chunk next{.episode_id = slot.chunk.episode_id, .offset = slot.steps};
  Append(next.observations, slot.task->observation());
  return std::exchange(slot.chunk, std::move(next));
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
  Append(slot.actions, action);
  Append(slot.chunk.actions, action);
  Append(slot.chunk.observations, slot.task->observation());
  if (!result.ended()) return;
  slot.chunk.ending = result.terminated ? Ending::kTerminated : Ending::kTruncated;
  ++round.episodes;
  round.successes += result.success ? 1 : 0;
  round.chunks.push_back(Cut(slot));
  Restart(slot);
}

absl::StatusOr<Explorer::Round> Explorer::Play(const Behaviour& behaviour, int64_t steps) {
  Round round;
  const Matrix no_rows{.columns = std::ssize(slots_.front().task->observation())};
  for (int64_t step = 0; step < steps; ++step) {
    input_ = {.observations = no_rows, .goals = no_rows, .intents = std::move(input_.intents)};
    for (const Slot& slot : slots_) {
      input_.observations.Append(slot.task->observation());
      input_.goals.Append(slot.task->goal());
      input_.seeds.push_back(SeedOf(slot));
      input_.steps.push_back(slot.steps);
    }
    ASSIGN_OR_RETURN(const Matrix actions,
                     behaviour(input_, DeriveSeed(seed_, steps_played_++, 1)));
    for (int64_t row = 0; Slot& slot : slots_) {
      if (input_.intents.rows() > 0) Append(slot.chunk.intents, input_.intents.Row(row));
      Advance(slot, actions.Row(row++), round);
    }
  }
  for (Slot& slot : slots_) {
    if (!slot.chunk.actions.empty()) round.chunks.push_back(Cut(slot));
  }
  return round;
}

void Explorer::Abandon(uint64_t episode_id) {
  for (Slot& slot : slots_) {
    if (slot.chunk.episode_id == episode_id) Restart(slot);
  }
}

TensorFile Explorer::Save() const {
  SavedExplorer state{.seed = seed_,
                      .id_seed = id_seed_,
                      .episodes_started = episodes_started_,
                      .steps_played = steps_played_,
                      .intents = input_.intents.values};
  TensorFile saved;
  for (const Slot& slot : slots_) {
    state.episodes.push_back(slot.episode);
    if (slot.steps == 0) continue;
    saved.arrays[absl::StrCat(slot.episode)] = {
        .shape = {slot.steps, std::ssize(slot.actions) / slot.steps}, .values = slot.actions};
  }
  saved.metadata["state"] = Json(state).dump();
  return saved;
}

absl::Status Explorer::Restore(const TensorFile& saved) {
  ASSIGN_OR_RETURN(const SavedExplorer state, MetadataAs<SavedExplorer>(saved, "state"));
  if (state.episodes.size() != slots_.size())
    return Refused("actor.envs was ", state.episodes.size());
  seed_ = state.seed;
  id_seed_ = state.id_seed;
  episodes_started_ = state.episodes_started;
  steps_played_ = state.steps_played;
  if (!state.intents.empty())
    input_.intents = {.columns = std::ssize(state.intents) / std::ssize(slots_),
                      .values = state.intents};
  for (const auto [slot, episode] : std::views::zip(slots_, state.episodes)) {
    Start(slot, episode);
    const auto taken = saved.arrays.find(absl::StrCat(episode));
    if (taken == saved.arrays.end()) continue;
    const Matrix actions{.columns = taken->second.shape.at(1), .values = taken->second.values};
    Round repeated;
    for (int64_t step = 0; step < actions.rows(); ++step)
      Advance(slot, actions.Row(step), repeated);
    Cut(slot);
  }
  return absl::OkStatus();
}

}  // namespace empower
