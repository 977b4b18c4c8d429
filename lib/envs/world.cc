#include "lib/envs/world.h"

#include <absl/base/no_destructor.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <mutex>
#include <ranges>

#include "lib/envs/worlds.h"

namespace empower {
namespace {

const std::vector<std::unique_ptr<World>>& Worlds() {
  static const absl::NoDestructor<std::vector<std::unique_ptr<World>>> kWorlds([] {
    std::vector<std::unique_ptr<World>> worlds = MazeWorlds();
    worlds.push_back(SoccerWorld());
    worlds.push_back(CubeWorld());
    return worlds;
  }());
  return *kWorlds;
}

// A file is read once.
absl::StatusOr<const World*> DescribedWorld(const fs::path& path) {
  static std::mutex mutex;
  static absl::NoDestructor<std::map<fs::path, std::unique_ptr<World>>> worlds;
  const std::scoped_lock lock(mutex);
  std::unique_ptr<World>& world = (*worlds)[path];
  if (world == nullptr) {
    ASSIGN_OR_RETURN(world, LoadCustomWorld(path));
  }
  return world.get();
}

}  // namespace

absl::Status WorldSpec::CheckSizes(std::string_view source, int64_t observations,
                                   int64_t actions) const {
  if (observations == observation_size && actions == action_size) return absl::OkStatus();
  return Invalid(source, " has observations of ", observations, " values and actions of ", actions,
                 ", but ", name, " has ", observation_size, " and ", action_size);
}

absl::Status WorldSpec::CheckOnFloor(std::string_view source, const Matrix& states) const {
  int64_t outside = 0;
  for (int64_t row = 0; row < states.rows(); ++row) {
    if (plan.CellAt(PositionOf(states.Row(row))) == std::ssize(plan.cells)) ++outside;
  }
  const int64_t percent = 100 * outside / std::max<int64_t>(states.rows(), 1);
  if (percent < 2) return absl::OkStatus();
  return Invalid(source, " is not from ", name, ": ", percent,
                 "% of its states are in walls or out of bounds");
}

std::string WorldSpec::Fingerprint() const { return absl::StrJoin(std::views::values(files), ""); }

absl::Status WorldSpec::CheckSimulated() const {
  return simulated ? absl::OkStatus()
                   : Refused(name, " names no MuJoCo model, so only your own program can step it");
}

std::vector<std::string> WorldNames() {
  std::vector<std::string> names;
  for (const auto& world : Worlds()) names.push_back(world->spec().name);
  return names;
}

std::vector<std::string> TaskNames() {
  return {"paper", "ogbench", "ogbench-1", "ogbench-2", "ogbench-3", "ogbench-4", "ogbench-5"};
}

absl::StatusOr<const World*> FindWorld(std::string_view name) {
  if (absl::EndsWithIgnoreCase(name, ".yaml") || absl::EndsWithIgnoreCase(name, ".yml"))
    return DescribedWorld(fs::path(name).lexically_normal());
  for (const auto& world : Worlds()) {
    if (world->spec().name == name) return world.get();
  }
  return UnknownName("environment", name, WorldNames());
}

}  // namespace empower
