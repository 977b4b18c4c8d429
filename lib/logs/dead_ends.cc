#include "lib/logs/dead_ends.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "lib/base/digest.h"
#include "lib/base/random.h"
#include "lib/data/moments.h"

namespace empower {
namespace {

// Bounds on the search for neighbours, whose cost is their product.
constexpr int64_t kMostEnds = 300;
constexpr int64_t kMostValues = 1'000'000;
// A state this many rows from an episode's end, or fewer, is about to end.
constexpr int64_t kLastRows = 3;
constexpr int64_t kEarlierRows = 10;

int64_t LengthOf(const Dataset& data, int64_t episode) {
  return data.episode_ends[episode] - (episode == 0 ? 0 : data.episode_ends[episode - 1]);
}

// Takes out the episodes that reached a time limit: the longest, and those of any length at which
// far more end than just before and after it, as in logs with different limits that were joined.
void RemoveTimeLimits(const Dataset& data, std::vector<int64_t>& episodes) {
  std::map<int64_t, int64_t> counts;
  for (int64_t i = 0; i < std::ssize(data.episode_ends); ++i) ++counts[LengthOf(data, i)];
  const int64_t longest = counts.rbegin()->first;
  const bool often_longest = counts[longest] > 1 || episodes.size() < kLastRows;
  std::erase_if(episodes, [&](int64_t episode) {
    const int64_t length = LengthOf(data, episode);
    int64_t around = 0;
    for (const int64_t step : {-2, -1, 1, 2}) around += counts[length + step];
    // A length of 2 or 3 may be the shortest way to fail, with none before it.
    return (often_longest && length == longest) ||
           (length > kLastRows && counts[length] > 4 + (4 * around));
  });
}

// Whether the state decides where these episodes end. If it does, the nearest state in any other
// episode is about to end too; after a time limit or an operator's stop, it usually carries on.
// The share that are about to end must exceed chance by `least_lift` of the way to 1.
bool EndsFollowFromStates(const Dataset& data, const std::vector<int64_t>& episodes,
                          double least_lift) {
  const Matrix& states = data.observations;
  std::vector<float> weights = Moments::Of(states).deviation;
  for (float& weight : weights) weight = weight > 0 ? 1 / weight : 0;

  struct Candidate {
    int64_t row;
    int64_t episode;
    bool ending;
  };
  Rng rng(0);
  std::vector<Candidate> candidates(std::min(states.rows(), kMostValues / states.columns));
  for (int64_t i = 0; Candidate& candidate : candidates) {
    const int64_t row = std::ssize(candidates) == states.rows() ? i++ : rng.Below(states.rows());
    const auto end = std::ranges::upper_bound(data.episode_ends, row);
    const int64_t episode = end - data.episode_ends.begin();
    const int64_t last_rows = std::clamp<int64_t>(LengthOf(data, episode) / 4, 1, kLastRows);
    candidate = {
        .row = row,
        .episode = episode,
        .ending = *end - row <= last_rows && std::ranges::binary_search(episodes, episode)};
  }
  const double anywhere =
      static_cast<double>(std::ranges::count_if(candidates, &Candidate::ending)) /
      static_cast<double>(candidates.size());

  // The share of the nearest states to `row`, in other episodes, that are about to end.
  const auto ending_near = [&](int64_t row, int64_t episode) {
    const std::span<const float> state = states.Row(row);
    float least = HUGE_VALF;
    double ties = 0;  // Discrete states have many nearest.
    double ending = 0;
    for (const Candidate& candidate : candidates) {
      const std::span<const float> other = states.Row(candidate.row);
      float distance = 0;
      for (size_t i = 0; i < state.size() && distance <= least; ++i) {
        const float gap = (state[i] - other[i]) * weights[i];
        distance += gap * gap;
      }
      if (candidate.episode == episode || distance > least) continue;
      if (std::exchange(least, distance) > distance) ties = ending = 0;
      ++ties;
      ending += candidate.ending ? 1 : 0;
    }
    return ending / std::max(ties, 1.0);
  };
  const int64_t trials = std::min(std::ssize(episodes), kMostEnds);
  const auto count = static_cast<double>(trials);
  double at_ends = 0;
  double earlier = 0;
  for (int64_t trial = 0; trial < trials; ++trial) {
    const int64_t episode = episodes[trial * std::ssize(episodes) / trials];
    const int64_t last = data.episode_ends[episode] - 1;
    at_ends += ending_near(last, episode) / count;
    earlier +=
        ending_near(last - std::min(kEarlierRows, LengthOf(data, episode) - 1), episode) / count;
  }
  // A wanderer is stopped in outlying places more often than not, and was near them earlier too.
  const double chance = std::max(anywhere, earlier);
  const double excess = at_ends - chance;
  return excess > least_lift * (1 - chance) &&
         excess > 3 * std::sqrt(chance * (1 - chance) / count);
}

// Whether many of these episodes end one step after a discrete state at which none ends, although
// others end at that age. A time limit or an operator would have stopped some there too.
bool SomeStatesAreSafe(const Dataset& data, const std::vector<int64_t>& episodes) {
  constexpr int64_t kLeastVisits = 10;
  const auto state = [&](int64_t episode, int64_t rows_before_last) {
    return BytesOf(data.observations.Row(data.episode_ends[episode] - 1 - rows_before_last));
  };
  absl::flat_hash_set<int64_t> lengths;
  for (const int64_t episode : episodes) lengths.insert(LengthOf(data, episode));
  absl::flat_hash_map<std::string_view, int64_t> visits;
  for (const int64_t episode : episodes) {
    if (lengths.contains(LengthOf(data, episode) - 1)) ++visits[state(episode, 1)];
  }
  for (const int64_t episode : episodes) visits.erase(state(episode, 0));
  int64_t spared = 0;
  for (const int64_t count : visits | std::views::values)
    spared += count >= kLeastVisits ? count : 0;
  return 4 * spared > std::ssize(episodes);
}

}  // namespace

std::vector<Ending> EndingsOf(const Log& log, const std::vector<int64_t>& marked_rows) {
  // The final reward is on the marked row or, if that only holds the last observation, before it.
  const auto final_rewards = [&](int64_t row) {
    const float before = log.rewards[std::max<int64_t>(row - 1, 0)];
    return std::pair(std::fmin(before, log.rewards[row]), std::fmax(before, log.rewards[row]));
  };
  std::vector<float> usual = log.rewards;
  for (const int64_t row : marked_rows) {
    if (!usual.empty()) usual[row] = usual[std::max<int64_t>(row - 1, 0)] = std::nanf("");
  }
  std::erase_if(usual, [](float reward) { return std::isnan(reward); });
  const auto [least, most] =
      usual.empty() ? std::ranges::minmax_result<float>() : std::ranges::minmax(usual);
  const auto succeeded = [&](int64_t row) {
    if (!log.successes.empty()) return log.successes[row] == 1;
    if (usual.empty()) return false;
    const auto [worst, best] = final_rewards(row);
    // Where every step costs, ending without a penalty is the aim.
    return best > most + ((most - least) / 2) || (most < 0 && worst >= least);
  };

  std::vector<Ending> endings;
  for (const int64_t row : marked_rows) {
    if (log.terminals.empty() || !log.terminals[row] ||
        (!log.timeouts.empty() && log.timeouts[row])) {
      endings.push_back(Ending::kCutOff);
    } else {
      endings.push_back(succeeded(row) ? Ending::kSuccess : Ending::kTerminal);
    }
  }
  return endings;
}

std::vector<int64_t> FindDeadEnds(Dataset& data, const std::vector<Ending>& endings,
                                  std::string_view policy, bool timeouts_apart) {
  std::vector<int64_t> episodes;
  for (int64_t i = 0; i < std::ssize(endings); ++i) {
    if (endings[i] != Ending::kCutOff) episodes.push_back(i);
  }
  if (episodes.empty() || policy == "dead-end") return episodes;
  if (policy != "auto") return {};

  std::vector<std::string> parts;
  size_t left = episodes.size();
  const auto account = [&](std::string_view what) {
    const size_t taken = std::exchange(left, episodes.size()) - episodes.size();
    if (taken > 0) parts.push_back(absl::StrCat(taken, " ", what));
  };
  RemoveTimeLimits(data, episodes);
  account("as time limits, by their episodes' length");
  std::erase_if(episodes, [&](int64_t i) { return endings[i] == Ending::kSuccess; });
  account("as successes, by their reward or success flag");
  // Changing goals also spare some states, so that counts only in a log that marks its successes.
  const bool marks_success =
      data.rules == Rules::kCurrent && std::ranges::contains(endings, Ending::kSuccess);
  if (!episodes.empty() && !EndsFollowFromStates(data, episodes, timeouts_apart ? 0.1 : 0.4) &&
      !(marks_success && SomeStatesAreSafe(data, episodes))) {
    episodes.clear();
  }
  account("as time limits, since other episodes carry on from such states");
  if (left > 0)
    parts.push_back(absl::StrCat(left, " as dead ends, since such states end episodes"));
  data.judgements.push_back(absl::StrCat("terminals were taken: ", absl::StrJoin(parts, "; "),
                                         ". --terminals decides otherwise"));
  return episodes;
}

}  // namespace empower
