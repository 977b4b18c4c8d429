#pragma once

#include <cstdint>
#include <vector>

#include "lib/base/status.h"
#include "services/replay/episode_pool.h"

namespace empower {

// The numbers are those of replay.proto.
enum class BonusForm : uint8_t { kEpisode = 0, kWindow = 1, kReward = 2 };
enum class BonusSource : uint8_t { kEmpowerment = 0, kShuffled = 1, kOrigin = 2 };

// The fields mean what those of SampleRequest and SampleResponse in replay.proto do.
struct BatchPlan {
  int64_t rows = 0;
  int64_t online_rows = 0;
  std::vector<int64_t> goal_columns;
  std::vector<double> goal_discounts;
  uint64_t seed = 0;
  BonusForm bonus_form = BonusForm::kEpisode;
  BonusSource bonus_source = BonusSource::kEmpowerment;
  int64_t bonus_steps = 0;
  int64_t span = 0;
  int64_t intent_size = 0;

  absl::Status Validate(int64_t observation_size, int64_t action_size) const;
};

struct SampledBatch {
  int64_t offline_rows = 0;
  std::vector<float> observations;
  std::vector<float> actions;
  std::vector<float> goals;
  std::vector<float> bonus_targets;
  std::vector<float> span_actions;
  std::vector<float> span_observations;
  std::vector<float> span_steps;
  std::vector<float> terminated;
  std::vector<float> intents;
};

// `plan` must be valid and `offline` not empty.
SampledBatch SampleBatch(const BatchPlan& plan, const EpisodePool& offline,
                         const EpisodePool& online);

}  // namespace empower
