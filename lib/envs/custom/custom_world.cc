#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "lib/base/digest.h"
#include "lib/envs/custom/episodes.h"
#include "lib/envs/worlds.h"

namespace empower {
namespace {

constexpr int kCellsAcross = 5;

// States rest on the bounds, and are pressed a little past soft limits.
Box Padded(Box box) {
  const Point pad{.x = box.width() / 20, .y = box.height() / 20};
  return {.low = box.low - pad, .high = {.x = box.high.x + pad.x, .y = box.high.y + pad.y}};
}

class CustomWorld final : public World {
 public:
  // `model` may be null.
  CustomWorld(const fs::path& path, std::map<std::string, std::string> files,
              Description description, ModelPtr model)
      : world_(std::move(description)),
        model_(std::move(model)),
        spec_{.name = path,
              .files = std::move(files),
              .observation_size = world_.observation_size,
              .action_size = world_.action_size,
              .position_columns = world_.positions,
              .goal_columns = world_.goal,
              .plan = GridPlan(Padded(world_.bounds), kCellsAcross, kCellsAcross),
              .simulated = model_ != nullptr,
              .kinds = {"explore"},
              .task_steps = world_.episode_steps,
              .default_episodes = 1 + (100'000 / world_.episode_steps),
              .default_env_steps = 60'000} {}

  const WorldSpec& spec() const override { return spec_; }

  absl::StatusOr<std::unique_ptr<GoalTask>> NewTask(std::string_view task) const override {
    RETURN_IF_ERROR(spec_.CheckSimulated());
    if (task != "paper") return Invalid(spec_.name, " has only its own task, so leave --task out");
    return std::make_unique<CustomTask>(*model_, world_, world_.episode_steps);
  }
  absl::StatusOr<std::unique_ptr<Tour>> NewTour(std::string_view kind) const override {
    RETURN_IF_ERROR(spec_.CheckSimulated());
    if (kind != spec_.kinds.front()) return UnknownName("kind of data", kind, spec_.kinds);
    return std::make_unique<RandomTour>(*model_, world_, world_.episode_steps + 1);
  }
  absl::StatusOr<std::unique_ptr<Environment>> NewProbe(int64_t cell) const override {
    RETURN_IF_ERROR(spec_.CheckSimulated());
    return std::make_unique<CustomEpisode<Environment>>(*model_, world_,
                                                        std::numeric_limits<int64_t>::max(),
                                                        spec_.plan.cells.at(cell).box.centre());
  }

 private:
  Description world_;
  ModelPtr model_;
  WorldSpec spec_;
};

absl::StatusOr<ModelPtr> LoadModel(const fs::path& path) {
  HandleMujocoMessages();
  std::array<char, 1000> error{};
  ModelPtr model(mj_loadXML(path.c_str(), nullptr, error.data(), error.size()), mj_deleteModel);
  if (model == nullptr)
    return Invalid(path.string(), ": ",
                   absl::StrReplaceAll(absl::StripAsciiWhitespace(error.data()), {{"\n", " "}}));
  if (model->nu == 0) return Invalid(path.string(), " has no actuators");
  for (ptrdiff_t i = 0; i < model->nu; ++i) {
    if (model->actuator_ctrlrange[2 * i] >= model->actuator_ctrlrange[(2 * i) + 1])
      return Invalid(path.string(), ": actuator ", i, " needs a ctrlrange");
  }
  return model;
}

// Of the files that a model includes, and its meshes and the like.
absl::StatusOr<std::string> DigestOfParts(const fs::path& model) {
  std::vector<std::string> paths;
  mju_getXMLDependencies(model.c_str(), &paths);
  std::vector<std::string> digests;
  for (const std::string& path : paths) {
    // MuJoCo lists an asset under a wrong path if `strippath` or another file's `meshdir` applies.
    if (!fs::is_regular_file(path)) continue;
    ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
    digests.push_back(Digest({bytes}));
  }
  std::ranges::sort(digests);
  return Digest({digests.begin(), digests.end()});
}

}  // namespace

absl::StatusOr<std::unique_ptr<World>> LoadCustomWorld(const fs::path& path) {
  ASSIGN_OR_RETURN(const std::string yaml, ReadFile(path, /*max_bytes=*/1 << 20));
  ASSIGN_OR_RETURN(Description world, Within(path.string(), Description::Parse(yaml)));
  ModelPtr model(nullptr, mj_deleteModel);
  int64_t columns = world.observation_size;
  std::string xml;
  std::map<std::string, std::string> files;
  if (!world.model.empty()) {
    ASSIGN_OR_RETURN(xml, ReadFile(path.parent_path() / world.model));
    ASSIGN_OR_RETURN(model, LoadModel(path.parent_path() / world.model));
    ASSIGN_OR_RETURN(files["the files that its model includes"],
                     DigestOfParts(path.parent_path() / world.model));
    columns = model->nq;
    world.observation_size = model->nq + model->nv;
    world.action_size = model->nu;
  }
  if (const int64_t last = std::ranges::max(world.positions); last >= columns) {
    return Invalid(path.string(), ": positions has column ", last, ", but ",
                   model == nullptr ? "an observation" : "qpos", " has ", columns,
                   " values, counted from 0");
  }
  files[kWorldFilesKey] = Digest({yaml, xml});
  return std::make_unique<CustomWorld>(path, std::move(files), std::move(world), std::move(model));
}

}  // namespace empower
