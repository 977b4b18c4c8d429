#include "lib/collect/collect.h"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "lib/base/progress.h"
#include "lib/base/random.h"
#include "lib/base/threads.h"
#include "lib/data/float_rows.h"

namespace empower {
namespace {

constexpr std::array kArrays = {&Dataset::observations, &Dataset::actions, &Dataset::qpos,
                                &Dataset::qvel};

template <typename Values>
void AddRow(Matrix& matrix, const Values& row) {
  matrix.columns = std::ssize(row);
  matrix.values.append_range(row);
}

// One episode, or nothing if the simulator became unstable.
std::optional<Collection> Record(Tour& tour, const Expert& expert, uint64_t seed) {
  tour.Reset(seed);
  Rng noise(DeriveSeed(seed, 1));
  Collection episode;
  StepResult result;
  while (!result.ended()) {
    std::vector<float> action = expert(tour.command());
    for (float& value : action) {
      value =
          std::clamp(value + static_cast<float>(tour.action_noise() * noise.Normal()), -1.0F, 1.0F);
    }
    AddRow(episode.dataset.observations, tour.observation());
    AddRow(episode.dataset.actions, action);
    AddRow(episode.dataset.qpos, tour.qpos());
    AddRow(episode.dataset.qvel, tour.qvel());
    result = tour.Step(action);
    episode.goals_reached += result.success ? 1 : 0;
  }
  if (result.unstable) return std::nullopt;
  return episode;
}

}  // namespace

absl::StatusOr<Collection> Collect(const World& world, const Expert& expert,
                                   const CollectOptions& options, const std::stop_token& stop) {
  std::atomic<int64_t> dropped = 0;
  const auto record = [&](int64_t index) -> absl::StatusOr<Collection> {
    ASSIGN_OR_RETURN(const std::unique_ptr<Tour> tour, world.NewTour(options.kind));
    return FirstStableEpisode(dropped, [&](int attempt) {
      return Record(*tour, expert, DeriveSeed(options.seed, index, attempt));
    });
  };
  ASSIGN_OR_RETURN(const Collection first, record(0));
  int64_t episode_values = 0;
  for (const auto array : kArrays) episode_values += std::ssize((first.dataset.*array).values);
  if (options.episodes > kMaxValues / episode_values) {
    return Invalid(options.episodes, " episodes are over the limit of 8 GiB, which holds ",
                   kMaxValues / episode_values);
  }

  Progress progress("collect", options.episodes, 1);
  std::vector<Collection> episodes(options.episodes);
  episodes[0] = first;
  RETURN_IF_ERROR(
      ParallelFor(options.episodes - 1, options.threads, [&](int64_t i) -> absl::Status {
        RETURN_IF_ERROR(CheckNotStopped(stop));
        ASSIGN_OR_RETURN(episodes[i + 1], record(i + 1));
        progress.Tick();
        return absl::OkStatus();
      }));

  Collection all{.dropped_episodes = dropped};
  for (Collection& episode : episodes) {
    for (const auto array : kArrays) {
      const Matrix part = std::move(episode.dataset.*array);
      Matrix& whole = all.dataset.*array;
      whole.columns = part.columns;
      whole.values.reserve(part.values.size() * episodes.size());
      whole.Append(part.values);
    }
    all.dataset.episode_ends.push_back(all.dataset.observations.rows());
    all.goals_reached += episode.goals_reached;
  }
  return all;
}

}  // namespace empower
