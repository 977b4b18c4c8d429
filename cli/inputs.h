#pragma once

#include <string>

#include "lib/base/status.h"
#include "lib/data/dataset.h"
#include "lib/envs/world.h"
#include "services/estimator/model.h"

// Loads what flags name, and checks that the pieces belong together.
namespace empower {

// The help of --env, which lists the names.
std::string EnvHelp();

// Null for an empty name.
absl::StatusOr<const World*> OptionalWorld(const std::string& env);

// If there is a world, the data must have its sizes and lie on its floor.
absl::StatusOr<Dataset> LoadDatasetFor(const World* world, const std::string& path);

struct PlacedModel {
  Model model;
  const World* world = nullptr;  // That of `env`, else the model's own, else null.
};

// A model that was trained for another environment than `env` is refused.
absl::StatusOr<PlacedModel> LoadModelFor(const std::string& env, const std::string& path,
                                         const std::string& device);

// Pictures are replaced without asking, so only a name that ends in .png is accepted.
absl::Status CheckPicturePath(const std::string& path);

}  // namespace empower
