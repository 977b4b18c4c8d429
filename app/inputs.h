#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "core/estimator/model.h"
#include "core/replay/offline_data.h"
#include "lib/base/status.h"
#include "lib/data/data_options.h"
#include "lib/data/dataset.h"
#include "lib/envs/world.h"
#include "lib/logs/load.h"
#include "lib/logs/states.h"

// Loads what flags name, and checks that the pieces belong together.
namespace empower {

// The flags that give these.
std::vector<std::string> ReadingArguments(const Sources& data, const DataOptions& reading);

// Null for an empty name.
absl::StatusOr<const World*> OptionalWorld(const std::string& env);

// Tells the loader's judgements. If there is a world, the data must fit it.
absl::Status AcceptDataset(const World* world, const std::string& name, const Dataset& data);

// Loads and accepts a dataset. `known_id` is as for LoadDatasetAgain.
absl::StatusOr<Dataset> LoadDatasetFor(const World* world, const Sources& sources,
                                       const DataOptions& reading, const std::string& known_id,
                                       const std::stop_token& stop);

// The states in `source` as `model` takes them. `observations` is that of DataOptions.
absl::StatusOr<StateStream> OpenStatesFor(const Model& model, const Sources& sources,
                                          const std::string& observations,
                                          const std::stop_token& stop);

// Repeats a bad verdict on stderr.
void WarnIfUntrusted(const Model& model, const std::string& path);

struct PlacedModel {
  Model model;
  const World* world = nullptr;  // That of `env`, else the model's own, else null.
};

// A model that was trained for another environment than `env` is refused.
absl::StatusOr<PlacedModel> LoadModelFor(const std::string& env, const std::string& path,
                                         const std::string& device);

// Refuses the model at `path` if nearly all of these states of its width are out of its
// distribution.
absl::Status CheckKnows(const Model& model, const std::string& path, const Matrix& states);

ScoringModel ScoringWith(const Model& model);

// Pictures are replaced without asking, so only a name that ends in .png is accepted.
absl::Status CheckPicturePath(const std::string& path);

}  // namespace empower
