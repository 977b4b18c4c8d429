#include "clients/native/calls.h"

#include <absl/strings/str_format.h>

#include <map>

#include "app/estimates/check.h"
#include "app/estimates/map.h"
#include "app/estimates/train.h"
#include "lib/base/digest.h"
#include "lib/base/statistics.h"
#include "lib/data/checkpoint.h"
#include "lib/logs/roles.h"
#include "lib/report/pictures.h"

namespace empower {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(DataOptions, observations, actions, episodes, clock,
                                                ends, envs, unbroken, autoreset, logged_action,
                                                jumps, terminals)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SettingsSource, preset, config, assignments)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TrainRequest, data, reading, future, env, steps,
                                                seed, device, settings)

namespace {

constexpr int64_t kKeptStates = 30'000;

MemoryArray ArrayIn(const Json& array) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* address = reinterpret_cast<const char*>(array.at("address").get<uintptr_t>());
  return {.layout = {.type = array.at("type"), .shape = array.at("shape")},
          .bytes = {address, array.at("bytes").get<size_t>()}};
}

// For float32. The last axis gives the columns.
Matrix MatrixIn(const Json& json) {
  const MemoryArray array = ArrayIn(json);
  return {.columns = array.layout.shape.back(), .values = FloatsOf(array.bytes)};
}

absl::StatusOr<Dataset> DatasetInMemory(const Json& given, const TrainRequest& training,
                                        const World* world) {
  MemoryLog log{.name = given.at("name"), .is_table = given.at("is_table")};
  for (const auto& [key, array] : given.at("arrays").items())
    log.arrays.emplace_back(ArrayIn(array)).key = key;
  for (const std::string keyword : given.at("keywords")) {
    if (RoleOfArray(keyword) == Role::kUnknown)
      return Invalid("'", keyword, "' is no array of a log, and no option");
  }
  ASSIGN_OR_RETURN(Dataset data, DatasetFrom(log, training.reading));
  RETURN_IF_ERROR(AcceptDataset(world, NameOf({}), data));
  return data;
}

// A TrainRequest, with `memory` in place of its data if there is none. Replies with some of its
// states.
absl::Status Train(NativeCall& call) {
  const TrainRequest training = call.request;
  RETURN_IF_ERROR(training.settings.Resolve().status());
  ASSIGN_OR_RETURN(const World* world, OptionalWorld(training.env));
  ASSIGN_OR_RETURN(const Dataset data,
                   call.request.contains("memory")
                       ? DatasetInMemory(call.request["memory"], training, world)
                       : LoadDatasetFor(world, training.data, training.reading, "", call.stop));
  ASSIGN_OR_RETURN(call.made, training.Train([](const TrainingReport&) {}, call.stop, &data));
  call.replies.emplace_back(BytesOf(data.observations.Thinned(kKeptStates).values));
  return absl::OkStatus();
}

// {path, device}
absl::Status Load(NativeCall& call) {
  ASSIGN_OR_RETURN(call.made, Model::Load(call.request.at("path").get<std::string>(),
                                          call.request.at("device").get<std::string>()));
  return absl::OkStatus();
}

// {file}
absl::Status Decode(NativeCall& call) {
  ASSIGN_OR_RETURN(const TensorFile file,
                   TensorFile::Decode(ArrayIn(call.request.at("file")).bytes, kModelFormat));
  ASSIGN_OR_RETURN(call.made, Model::FromFile(file, "auto"));
  return absl::OkStatus();
}

absl::Status Encode(NativeCall& call) {
  call.replies = {call.model->file().Encode(kModelFormat)};
  return absl::OkStatus();
}

// {path}
absl::Status Save(NativeCall& call) {
  const fs::path path = call.request.at("path").get<std::string>();
  ASSIGN_OR_RETURN(const OutputLock lock, OutputLock::Take(path));
  if (!CheckReplaceable(path, kModelFormat).ok())
    return absl::AlreadyExistsError(path.string() + " exists and is not a model");
  RETURN_IF_ERROR(CheckNotAnInput(path));
  return WriteFile(path, call.model->file().Encode(kModelFormat));
}

// Replies with the fields of Python's ModelInfo, and with what `empower train` prints.
absl::Status Describe(NativeCall& call) {
  const ModelInfo& info = call.model->info();
  const Json fields = {{"model_id", call.model->id()},
                       {"observation_size", info.observation_size},
                       {"action_size", info.action_size},
                       {"skills", info.settings.skills},
                       {"mean_empowerment", static_cast<float>(info.mean_empowerment)},
                       {"observation_low", info.support.low},
                       {"observation_high", info.support.high},
                       {"observation_names", info.observation_names},
                       {"discrete_actions", info.layout.choices > 0},
                       {"action_names", info.action_names},
                       {"warning", info.verdict.Problems()}};
  call.replies = {fields.dump(), TrainRequest().Describe(*call.model).text};
  return absl::OkStatus();
}

// {states, skills}
absl::Status SkillActions(NativeCall& call) {
  ASSIGN_OR_RETURN(
      const Matrix actions,
      call.model->SkillActions(MatrixIn(call.request.at("states")), call.request.at("skills")));
  call.replies.emplace_back(BytesOf(actions.values));
  return absl::OkStatus();
}

// {states, actions, steps}
absl::Status EmpowermentAfter(NativeCall& call) {
  ASSIGN_OR_RETURN(
      const std::vector<float> values,
      call.model->EmpowermentAfter(MatrixIn(call.request.at("states")),
                                   MatrixIn(call.request.at("actions")), call.request.at("steps")));
  call.replies.emplace_back(BytesOf(values));
  return absl::OkStatus();
}

// {states, steps}
absl::Status BestActions(NativeCall& call) {
  ASSIGN_OR_RETURN(
      const Matrix actions,
      call.model->BestActions(MatrixIn(call.request.at("states")), call.request.at("steps")));
  call.replies.emplace_back(BytesOf(actions.values));
  return absl::OkStatus();
}

struct DrawnMap {
  std::vector<int64_t> axes;
  EmpowermentMap map;
};

absl::StatusOr<DrawnMap> MapIn(const NativeCall& call) {
  ASSIGN_OR_RETURN(const World* world, OptionalWorld(call.model->info().env));
  const PlacedModel placed{.model = *call.model, .world = world};
  ASSIGN_OR_RETURN(const std::vector<int64_t> axes, AxesOf(call.request.at("columns"), placed));
  const Matrix states = MatrixIn(call.request.at("states")).Thinned(kMappedStates);
  if (states.rows() == 0) return Invalid("there are no states to map");
  ASSIGN_OR_RETURN(const std::vector<float> values, call.model->Empowerment(states));
  return DrawnMap{.axes = axes, .map = MapOf(placed, axes, states, values)};
}

// {states, columns}. Replies with a PNG.
absl::Status Map(NativeCall& call) {
  ASSIGN_OR_RETURN(const DrawnMap drawn, MapIn(call));
  call.replies = {
      DrawMap(drawn.map, absl::StrFormat("Empowerment (mean %.2f nats)", Mean(drawn.map.values)))};
  return absl::OkStatus();
}

// As Map, with `rollouts` [starts, repeats, steps + 1, skills, observation size]. Replies with a
// PNG, and with what was estimated and measured.
absl::Status Check(NativeCall& call) {
  if (!call.model->has_cells())
    return Invalid("a Gaussian model has no cells in which to count its skills' futures");
  ASSIGN_OR_RETURN(const DrawnMap drawn, MapIn(call));
  const Matrix all = MatrixIn(call.request.at("rollouts"));
  const std::vector<int64_t> shape = call.request["rollouts"].at("shape");
  const Skills skills = SkillsOf(*call.model);
  int64_t row = 0;
  const auto next_rollout = [&](int64_t /*repeat*/) {
    Rollout rollout{.dropped = std::vector<bool>(skills.count)};
    for (int64_t step = 0; step < shape[2]; ++step, row += skills.count)
      rollout.states.push_back(all.Slice(row, skills.count));
    return rollout;
  };
  std::vector<CellRollouts> starts(shape[0]);
  std::vector<double> estimated;
  std::vector<double> measured;
  for (CellRollouts& start : starts) {
    ASSIGN_OR_RETURN(start, MeasureSkills(skills, shape[1], drawn.axes, next_rollout));
    estimated.push_back(start.estimated);
    measured.push_back(start.measured);
  }
  call.replies = {DrawSkillsBesideMap(drawn.map, starts),
                  Json{{"estimated", estimated},
                       {"measured", measured},
                       {"rank_correlation", RankCorrelation(estimated, measured)}}
                      .dump()};
  return absl::OkStatus();
}

}  // namespace

absl::Status Answer(const std::string& method, NativeCall& call) {
  static const std::map<std::string, absl::Status (*)(NativeCall&)> kMethods = {
      {"train", Train},
      {"load", Load},
      {"decode", Decode},
      {"encode", Encode},
      {"save", Save},
      {"describe", Describe},
      {"skill_actions", SkillActions},
      {"empowerment_after", EmpowermentAfter},
      {"best_actions", BestActions},
      {"map", Map},
      {"check", Check}};
  return kMethods.at(method)(call);
}

}  // namespace empower
