#include "services/actor/sender.h"

#include <absl/time/clock.h>

#include <algorithm>
#include <span>

#include "services/rpc/messages.h"
#include "services/rpc/repeated.h"

namespace empower {

std::vector<int64_t> CountVisits(const WorldSpec& world, const std::vector<Chunk>& chunks) {
  const std::vector<Area>& cells = world.plan.cells;
  std::vector<int64_t> counts(cells.size());
  int64_t cell = std::ssize(cells);  // That of the last step, which is most often the same.
  for (const Chunk& chunk : chunks) {
    for (int64_t step = 0; step < std::ssize(chunk.actions) / world.action_size; ++step) {
      const Point position =
          world.PositionOf(std::span(chunk.observations).subspan(step * world.observation_size));
      if (cell == std::ssize(cells) || !cells[cell].Contains(position))
        cell = world.plan.CellAt(position);
      if (cell < std::ssize(cells)) ++counts[cell];
    }
  }
  return counts;
}

Sender::Sender(const std::string& replay, const Credentials& credentials, Metrics& metrics,
               std::stop_token stop)
    : steps(metrics.Counter("actor_env_steps_total", "Steps that replay has acknowledged.")),
      episodes(metrics.Counter("actor_episodes_total", "Training episodes that ended.")),
      successes(metrics.Counter("actor_successes_total", "Those that reached their goal.")),
      dropped(metrics.Counter("actor_dropped_episodes_total", "Unstable episodes.")),
      waited(metrics.Counter("actor_replay_wait_seconds_total",
                             "Time idle, waiting for replay or for a first policy.")),
      replay_("replay", replay, credentials),
      metrics_(metrics),
      stop_(std::move(stop)) {}

absl::StatusOr<std::vector<uint64_t>> Sender::Send(Explorer::Round round, const WorldSpec& world,
                                                   const std::string& data_id) {
  std::vector<uint64_t> abandoned;
  if (delivery_.valid()) {
    // Counted as it passes, which also tells a waiting actor from a stuck one.
    for (bool ready = false; !ready;) {
      const absl::Time start = absl::Now();
      ready = delivery_.wait_for(std::chrono::milliseconds(200)) == std::future_status::ready;
      waited.Increment(absl::ToDoubleSeconds(absl::Now() - start));
    }
    ASSIGN_OR_RETURN(abandoned, delivery_.get());
  }
  delivery_ = std::async(std::launch::async, &Sender::Deliver, this, std::move(round),
                         std::cref(world), data_id);
  return abandoned;
}

absl::StatusOr<std::vector<uint64_t>> Sender::Deliver(Explorer::Round round, const WorldSpec& world,
                                                      const std::string& data_id) {
  ASSIGN_OR_RETURN(
      const v1::AddChunksResponse response,
      replay_.Call(&v1::ReplayService::Stub::AddChunks, ToMessage(round.chunks, data_id), stop_));
  std::vector<uint64_t> abandoned = FromRepeated(response.abandoned_episode_ids());
  std::erase_if(round.chunks, [&](const Chunk& chunk) {
    return std::ranges::contains(abandoned, chunk.episode_id);
  });
  for (const Chunk& chunk : round.chunks) {
    const int64_t rows = std::ssize(chunk.actions) / world.action_size;
    steps.Increment(static_cast<double>(rows));
  }
  episodes.Increment(static_cast<double>(round.episodes));
  successes.Increment(static_cast<double>(round.successes));
  dropped.Increment(static_cast<double>(round.dropped_episodes));

  for (size_t cell = 0; const int64_t count : CountVisits(world, round.chunks)) {
    if (cell == visits_.size()) {
      const Point centre = world.plan.cells[cell].box.centre();
      visits_.push_back(
          &metrics_.Counter("actor_cell_visits_total", "Steps by the centre of their cell.",
                            {{"x", absl::StrCat(centre.x)}, {"y", absl::StrCat(centre.y)}}));
    }
    visits_[cell++]->Increment(static_cast<double>(count));
  }
  return abandoned;
}

}  // namespace empower
