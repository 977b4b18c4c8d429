#include "lib/envs/world.h"

#include <absl/base/no_destructor.h>

#include "lib/base/names.h"
#include "lib/envs/maze/maze_world.h"

namespace empower {
namespace {

const std::vector<std::unique_ptr<World>>& Worlds() {
  static const absl::NoDestructor<std::vector<std::unique_ptr<World>>> kWorlds(MazeWorlds());
  return *kWorlds;
}

}  // namespace

absl::Status WorldSpec::CheckSizes(std::string_view source, int64_t observations,
                                   int64_t actions) const {
  if (observations == observation_size && actions == action_size) return absl::OkStatus();
  return Invalid(source, " has observations of ", observations, " values and actions of ", actions,
                 ", but ", name, " has ", observation_size, " and ", action_size);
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
  for (const auto& world : Worlds()) {
    if (world->spec().name == name) return world.get();
  }
  return UnknownName("environment", name, WorldNames());
}

}  // namespace empower
