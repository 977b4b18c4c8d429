#include "app/collect.h"

#include <absl/strings/str_format.h>

#include "app/inputs.h"
#include "lib/base/digest.h"
#include "lib/base/json.h"
#include "lib/base/threads.h"
#include "lib/collect/collect.h"
#include "lib/logs/npz.h"

namespace empower {
namespace {

// Kept in the archive's comment, so that a repeated command can recognise its own result.
struct Provenance {
  int format_version = 1;
  SettingValues identity;
  int64_t episodes = 0;
  int64_t rows = 0;
  double goals_per_episode = 0;
  int64_t dropped_episodes = 0;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Provenance, format_version, identity, episodes, rows,
                                   goals_per_episode, dropped_episodes)

absl::StatusOr<Provenance> ProvenanceOf(const std::string& path) {
  const absl::StatusOr<NpzArchive> archive = NpzArchive::Open(path);
  absl::StatusOr<Provenance> stored = ParseJson<Provenance>(archive.ok() ? archive->Comment() : "");
  if (stored.ok()) return stored;
  return Refused(path, " exists and is not from `collect`. Choose another --out");
}

Result ResultOf(const Provenance& made, const std::string& path) {
  Json json = made;
  json.erase("format_version");
  json.erase("identity");
  return {.json = json.dump(),
          .text = absl::StrFormat("%s: %d episodes, %d rows, %.1f goals an episode, %d unstable "
                                  "episodes dropped\n",
                                  path, made.episodes, made.rows, made.goals_per_episode,
                                  made.dropped_episodes)};
}

}  // namespace

absl::StatusOr<Result> CollectRequest::Run(const std::stop_token& stop) const {
  ASSIGN_OR_RETURN(const World* world, FindWorld(env));
  std::string weights(world->expert_weights());
  if (!expert.empty()) {
    ASSIGN_OR_RETURN(weights, ReadFile(expert));
  }
  const CollectOptions options{.kind = kind.empty() ? world->spec().kinds.front() : kind,
                               .episodes = episodes > 0 ? episodes : world->spec().default_episodes,
                               .seed = static_cast<uint64_t>(seed),
                               .threads = AvailableCores()};
  SettingValues identity = {{"--env", world->spec().name},
                            {"--kind", options.kind},
                            {"--episodes", absl::StrCat(options.episodes)},
                            {"--seed", absl::StrCat(seed)},
                            {"the expert", Digest({weights})}};
  identity.insert_range(world->spec().files);

  ASSIGN_OR_RETURN(const OutputLock lock, OutputLock::Take(out));
  if (fs::exists(out)) {
    ASSIGN_OR_RETURN(const Provenance stored, ProvenanceOf(out));
    if (!overwrite) {
      RETURN_IF_ERROR(CheckResumable(out, stored.identity, identity));
      return ResultOf(stored, out);
    }
  }
  ASSIGN_OR_RETURN(const Expert policy, Within("--expert", LoadExpert(*world, weights)));
  ASSIGN_OR_RETURN(const Collection collection, Collect(*world, policy, options, stop));
  const Provenance made{.identity = identity,
                        .episodes = options.episodes,
                        .rows = collection.dataset.observations.rows(),
                        .goals_per_episode = static_cast<double>(collection.goals_reached) /
                                             static_cast<double>(options.episodes),
                        .dropped_episodes = collection.dropped_episodes};
  RETURN_IF_ERROR(SaveDataset(collection.dataset, out, Json(made).dump()));
  return ResultOf(made, out);
}

absl::StatusOr<Result> ExpertRequest::Run(const std::stop_token& stop) const {
  ASSIGN_OR_RETURN(const World* world, FindWorld(env));
  ASSIGN_OR_RETURN(const Settings resolved, settings.Resolve());
  const ExpertJob job{
      .settings = resolved.expert, .env_steps = steps, .seed = static_cast<uint64_t>(seed)};
  ASSIGN_OR_RETURN(const OutputLock lock, OutputLock::Take(out));
  RETURN_IF_ERROR(CheckIsNoOtherFile(out));
  if (fs::exists(out) && !overwrite) {
    RETURN_IF_ERROR(CheckExpertIsFrom(job, out));
  } else {
    ASSIGN_OR_RETURN(const std::string weights, TrainExpert(*world, job, stop));
    RETURN_IF_ERROR(WriteFile(out, weights));
  }
  return Result{.json = Json{{"env_steps", steps}}.dump(),
                .text = absl::StrCat(out, ": an expert after ", steps, " steps\n")};
}

}  // namespace empower
