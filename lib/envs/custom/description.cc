#include "lib/envs/custom/description.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "lib/base/names.h"
#include "lib/base/settings.h"

namespace empower {
namespace {

using Rows = std::vector<std::vector<double>>;

bool AreFiniteRows(const Rows& rows, size_t width) {
  return std::ranges::all_of(rows, [&](const std::vector<double>& row) {
    return row.size() == width &&
           std::ranges::all_of(row, [](double x) { return std::abs(x) <= 1e10; });
  });
}

absl::Status Read(const std::string& key, const YAML::Node& value, Description& world) {
  SettingsTable numbers;
  numbers.Add("observation_size", world.observation_size, {2, 4096}, "");
  numbers.Add("action_size", world.action_size, {1, 256}, "");
  numbers.Add("goal_radius", world.goal_radius, {1e-9, 1e9}, "");
  numbers.Add("physics_steps", world.physics_steps, {1, 1000}, "");
  numbers.Add("episode_steps", world.episode_steps, {1, 100'000}, "");
  numbers.Add("start_noise", world.start_noise, {0, 1e9}, "");
  if (numbers.Values().contains(key)) return numbers.Set(key, value.Scalar());
  if (key == "model") {
    world.model = value.Scalar();
  } else if (key == "positions" || key == "goal") {
    (key == "goal" ? world.goal : world.positions) = value.as<std::vector<int64_t>>();
  } else if (key == "goals") {
    world.goals = value.as<Rows>();
  } else if (key == "bounds") {
    const auto corners = value.as<Rows>();
    if (corners.size() == 2 && AreFiniteRows(corners, 2))
      world.bounds = {.low = {corners[0][0], corners[0][1]},
                      .high = {corners[1][0], corners[1][1]}};
  } else {
    std::vector<std::string> keys = {"model", "positions", "goal", "goals", "bounds"};
    for (const auto& [name, text] : numbers.Values()) keys.push_back(name);
    return UnknownName("key", key, keys);
  }
  return absl::OkStatus();
}

absl::Status Validate(const Description& world) {
  const std::set<int64_t> positions(world.positions.begin(), world.positions.end());
  if (positions.size() < std::max<size_t>(world.positions.size(), 2) || *positions.begin() < 0) {
    return Invalid("positions must list two or more different columns, such as [0, 1]");
  }
  if (world.goal.size() < 2 ||
      std::ranges::mismatch(world.goal, world.positions).in1 != world.goal.end()) {
    return Invalid("goal must be the first two or more of positions");
  }
  if (world.bounds.width() <= 0 || world.bounds.height() <= 0)
    return Invalid("bounds must be [[least x, least y], [greatest x, greatest y]]");
  if (world.model.empty()) {
    return world.observation_size > 0 && world.action_size > 0
               ? absl::OkStatus()
               : Invalid("give either model, or observation_size and action_size");
  }
  if (world.observation_size > 0 || world.action_size > 0)
    return Invalid("the model decides the sizes, so leave them out");
  if (world.goal_radius == 0) return Invalid("a model needs a goal_radius");
  if (!AreFiniteRows(world.goals, world.goal.size()) ||
      (world.goals.empty() && world.goal.size() > 2)) {
    return Invalid("goals must be a list of points with ", world.goal.size(), " values each");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Description> Description::Parse(const std::string& yaml) {
  Description world;
  std::set<std::string> seen;
  std::string key;
  try {
    const YAML::Node document = YAML::Load(yaml);
    if (!document.IsMap()) return Invalid("expected lines of 'key: value'");
    for (const auto& item : document) {
      key = item.first.Scalar();
      if (!seen.insert(key).second) return Invalid(key, " is given twice");
      RETURN_IF_ERROR(Read(key, item.second, world));
    }
  } catch (const YAML::Exception& error) {
    return Invalid("line ", error.mark.line + 1, ": ",
                   key.empty() ? error.msg : key + " is not a list of the right form");
  }
  if (world.goal.empty()) world.goal = world.positions;
  RETURN_IF_ERROR(Validate(world));
  return world;
}

}  // namespace empower
