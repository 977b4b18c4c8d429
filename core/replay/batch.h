#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/replay/episode_pool.h"
#include "lib/base/matrix.h"
#include "lib/base/status.h"

namespace empower {

// The numbers are those of replay.proto.
enum class BonusForm : uint8_t { kEpisode = 0, kWindow = 1, kReward = 2 };
enum class BonusSource : uint8_t { kEmpowerment = 0, kShuffled = 1, kOrigin = 2 };

// The members mean what those of SampleRequest in replay.proto do.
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
  int64_t min_env_steps = 0;
  int64_t max_env_steps = 0;

  absl::Status Validate(int64_t observation_size, int64_t action_size) const;
  // The values in a row of each field that the plan asks for.
  std::map<std::string, int64_t> FieldWidths(int64_t observation_size, int64_t action_size) const;
};

// Rows with named fields. A new field needs an entry in batch.cc, and for the services a repeated
// float of the same name in replay.proto's SampleResponse, which describes them all.
struct Batch {
  std::map<std::string, Matrix> fields;
  int64_t offline_rows = 0;  // They come first.
  int64_t env_steps = 0;     // Those that replay has received.
};

// `plan` must be valid and `offline` not empty.
Batch SampleBatch(const BatchPlan& plan, const EpisodePool& offline, const EpisodePool& online);

}  // namespace empower
