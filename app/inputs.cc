#include "app/inputs.h"

#include <absl/strings/match.h>

#include <iostream>

#include "lib/base/progress.h"

namespace empower {

absl::StatusOr<const World*> OptionalWorld(const std::string& env) {
  if (env.empty()) return nullptr;
  return FindWorld(env);
}

std::vector<std::string> ReadingArguments(const Sources& data, const DataOptions& reading) {
  std::vector<std::string> arguments;
  for (const std::string& source : data) arguments.push_back("--data=" + source);
  for (const auto& [flag, value] :
       {std::pair("--observations=", reading.observations),
        std::pair("--actions=", reading.actions), std::pair("--episode-ids=", reading.episodes),
        std::pair("--clock=", reading.clock), std::pair("--ends=", reading.ends),
        std::pair("--autoreset=", reading.autoreset),
        std::pair("--logged-action=", reading.logged_action), std::pair("--jumps=", reading.jumps),
        std::pair("--terminals=", reading.terminals)}) {
    if (!value.empty()) arguments.push_back(flag + value);
  }
  if (reading.envs > 0) arguments.push_back(absl::StrCat("--envs=", reading.envs));
  if (reading.unbroken) arguments.emplace_back("--unbroken");
  return arguments;
}

absl::Status AcceptDataset(const World* world, const std::string& name, const Dataset& data) {
  for (const std::string& judgement : data.judgements) Tell(absl::StrCat(name, ": ", judgement));
  if (world == nullptr) return absl::OkStatus();
  RETURN_IF_ERROR(world->spec().CheckSizes(name, data.observations.columns, data.actions.columns));
  RETURN_IF_ERROR(Within(name, data.CheckUnitActions()));
  return world->spec().CheckOnFloor(name, data.observations.Thinned(kSampleRows));
}

absl::StatusOr<Dataset> LoadDatasetFor(const World* world, const Sources& sources,
                                       const DataOptions& reading, const std::string& known_id,
                                       const std::stop_token& stop) {
  ASSIGN_OR_RETURN(Dataset data, LoadDatasetAgain(known_id, sources, reading, stop));
  RETURN_IF_ERROR(AcceptDataset(world, NameOf(sources), data));
  return data;
}

absl::StatusOr<StateStream> OpenStatesFor(const Model& model, const Sources& sources,
                                          const std::string& observations,
                                          const std::stop_token& stop) {
  const Rules rules = model.info().former_reading ? Rules::kFormer : Rules::kCurrent;
  return OpenStates(sources, model.info().ColumnNames(),
                    {.observations = observations, .rules = rules}, stop);
}

void WarnIfUntrusted(const Model& model, const std::string& path) {
  if (const std::string problems = model.info().verdict.Problems(); !problems.empty())
    std::cerr << "Do not trust " << path << ". " << problems << '\n';
}

absl::StatusOr<PlacedModel> LoadModelFor(const std::string& env, const std::string& path,
                                         const std::string& device) {
  ASSIGN_OR_RETURN(const Model model, Model::Load(path, device));
  const ModelInfo& info = model.info();
  ASSIGN_OR_RETURN(const World* world, OptionalWorld(env.empty() ? info.env : env));
  if (world != nullptr) {
    if (!info.env.empty() && info.env != world->spec().name) {
      return Invalid(path, " was trained for ", info.env, ", not ", env);
    }
    RETURN_IF_ERROR(world->spec().CheckSizes(path, info.observation_size, info.action_size));
  }
  return PlacedModel{.model = model, .world = world};
}

absl::Status CheckKnows(const Model& model, const std::string& path, const Matrix& states) {
  const Matrix sample = states.Thinned(kSampleRows);
  int64_t unknown = 0;
  for (int64_t row = 0; row < sample.rows(); ++row)
    unknown += model.IsOutOfDistribution(sample.Row(row)) ? 1 : 0;
  return CheckSomeAreKnown(path, unknown, sample.rows());
}

ScoringModel ScoringWith(const Model& model) {
  return {.id = model.id(), .env = model.info().env, .score = [model](const Matrix& states) {
            return model.Empowerment(states);
          }};
}

absl::Status CheckPicturePath(const std::string& path) {
  if (absl::EndsWithIgnoreCase(path, ".png")) return absl::OkStatus();
  return Invalid("--out is '", path, "'; the picture is a PNG, so the name must end in .png");
}

}  // namespace empower
