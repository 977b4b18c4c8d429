#include "services/learner/run_folder.h"

#include <absl/strings/str_format.h>
#include <absl/time/time.h>

#include <cmath>

#include "lib/base/json.h"
#include "lib/report/page.h"
#include "lib/report/pictures.h"

namespace empower {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunSummary, success, episodes, env_steps, updates, seconds)

namespace {

struct StoredIdentity {
  int format_version = 2;
  SettingValues identity;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoredIdentity, format_version, identity)

Page Report(const RunFolder& folder, const RunJob& job, const RunSummary& summary,
            const History& history, const Evaluation& last) {
  Page page(absl::StrCat("empower on ", job.world->spec().name));
  page.AddFacts(
      {{"Success", absl::StrFormat("%.2f over %d episodes with the mean action", summary.success,
                                   summary.episodes)},
       {"Task", job.run.task},
       {"Learner", job.learner.method},
       {"Environment steps", absl::StrCat(summary.env_steps)},
       {"Updates", absl::StrCat(summary.updates)},
       {"Time learning", absl::FormatDuration(absl::Seconds(std::round(summary.seconds)))},
       {"Seed", absl::StrCat(job.seed)}});
  if (const auto png = ReadFile(folder.map()); png.ok()) {
    page.AddPicture("Empowerment",
                    "How many distinct futures each place leaves within reach, estimated from the "
                    "offline data alone.",
                    *png);
  }
  page.AddPicture("Learning",
                  absl::StrFormat("Each point is %d episodes, and the last is %d. A point at 0 "
                                  "steps is the agent after learning from the offline data alone.",
                                  job.run.evaluation_episodes, summary.episodes),
                  DrawSuccessCurve(history.SuccessCurve()));
  page.AddPicture("The final agent", "The episodes of the last evaluation. A dot marks each end.",
                  DrawEpisodes(job.world->spec().plan, last));
  if (const auto png = ReadFile(folder.skills()); png.ok()) {
    page.AddPicture("The estimator's skills",
                    "Every skill rolled out from each cell, with Ê and the information measured "
                    "from these paths, in nats.",
                    *png);
  }
  if (const auto yaml = ReadFile(folder.settings()); yaml.ok()) page.AddListing("Settings", *yaml);
  return page;
}

}  // namespace

bool RunFolder::HasStarted() const {
  return fs::exists(replay()) || checkpoint().Exists() || fs::exists(summary());
}

SettingValues RunFolder::FormerDefaults() const {
  const absl::StatusOr<StoredIdentity> stored = ReadJson<StoredIdentity>(identity());
  if (!stored.ok() || stored->format_version > 1 || !HasStarted()) return {};
  return {{"learner.bonus_weight", "10"}, {"learner.stitching", "0"}};
}

absl::Status RunFolder::CheckOwns(const std::vector<fs::path>& files) const {
  if (fs::exists(identity())) {
    ASSIGN_OR_RETURN(const StoredIdentity stored, ReadJson<StoredIdentity>(identity()));
    if (stored.format_version <= StoredIdentity().format_version) return absl::OkStatus();
    return Refused(root_.string(), " was written by a newer empower");
  }
  for (const fs::path& path : files) {
    if (fs::exists(path)) return Refused(path.string(), " is not from a run. Choose another --out");
  }
  return absl::OkStatus();
}

absl::Status RunFolder::Claim(const SettingValues& wanted) const {
  RETURN_IF_ERROR(CheckOwns(
      {summary(), report(), checkpoint().path(), policy(), metrics(), settings(), replaced()}));
  StoredIdentity stored;
  if (fs::exists(identity())) {
    ASSIGN_OR_RETURN(stored, ReadJson<StoredIdentity>(identity()));
    if (!HasStarted()) stored = {};
    if (stored.format_version == 1) {  // It knew one method.
      stored.identity.insert({{"learner.method", "crl"},
                              {"learner.bonus_form", "episode"},
                              {"learner.bonus_source", "empowerment"},
                              {"learner.bonus_annealing", "0"},
                              {"learner.stitching", "0"},
                              {"actor.skill_share", "0"}});
    }
    RETURN_IF_ERROR(CheckResumable(root_.string(), stored.identity, wanted));
  }
  const size_t known = stored.identity.size();
  stored.identity.insert(wanted.begin(), wanted.end());
  if (stored.identity.size() == known) return absl::OkStatus();
  return WriteFile(identity(), Json(stored).dump(2) + "\n");
}

absl::Status RunFolder::CheckWorld(const WorldSpec& world) const {
  const SettingValues stored =
      ReadJson<StoredIdentity>(identity()).value_or(StoredIdentity()).identity;
  if (CheckResumable("", stored, {world.files.begin(), world.files.end()}).ok())
    return absl::OkStatus();
  return Refused(world.name, " or its model has changed since ", root_.string(), " was learned");
}

absl::Status RunFolder::Clear() const {
  ASSIGN_OR_RETURN(const OutputLock no_learner, OutputLock::Take(checkpoint().path()));
  if (!fs::exists(identity())) return absl::OkStatus();
  RETURN_IF_ERROR(CheckOwns({}));
  const fs::path journal = replay() += "-wal";
  if (fs::exists(summary())) {
    // By links, which take no time or room, and with the summary last, which says that it is whole.
    fs::remove_all(replaced());
    RETURN_IF_ERROR(CreateFolder(replaced()));
    for (const fs::path& path :
         {identity(), settings(), model(), report(), policy(), metrics(), map(), skills(),
          checkpoint().path(), journal, replay(), summary()}) {
      if (!fs::exists(path)) continue;
      std::error_code no_links;
      fs::create_hard_link(path, replaced() / path.filename(), no_links);
      if (no_links) fs::copy_file(path, replaced() / path.filename());
    }
  }
  fs::remove(summary());
  checkpoint().Remove();
  for (const fs::path& path : {report(), policy(), metrics(), map(), skills(), journal, replay()})
    fs::remove(path);
  return absl::OkStatus();
}

void RunFolder::RemoveLeftovers() const {
  for (const fs::path& path : {summary(), report(), policy(), metrics(), settings(), identity()}) {
    empower::RemoveLeftovers(path);
  }
}

absl::StatusOr<RunSummary> RunFolder::Summary() const { return ReadJson<RunSummary>(summary()); }

absl::StatusOr<bool> RunFolder::IsFinished(const RunJob& job) const {
  const int64_t wanted = job.schedule().total_updates();
  if (fs::exists(summary())) {
    ASSIGN_OR_RETURN(const RunSummary stored, Summary());
    if (stored.updates == wanted) return true;
  }
  if (!checkpoint().Exists()) {
    if (!fs::exists(summary())) return false;
    return Refused(checkpoint().path().string(),
                   " is missing, so the finished run cannot be continued");
  }
  ASSIGN_OR_RETURN(const TensorFile file, checkpoint().Load());
  ASSIGN_OR_RETURN(const History history, History::Load(file));
  if (history.updates <= wanted) return false;
  return Refused(root_.string(), " is already at ", history.env_steps,
                 " steps. Ask for more than that, or pass --overwrite");
}

absl::Status RunFolder::Finish(const RunJob& job, const History& history,
                               const Evaluation& last) const {
  const RunSummary result{.success = last.SuccessRate(),
                          .episodes = std::ssize(last.episodes),
                          .env_steps = history.env_steps,
                          .updates = history.updates,
                          .seconds = std::round(history.seconds * 10) / 10};
  RETURN_IF_ERROR(WriteFile(report(), Report(*this, job, result, history, last).Html()));
  RETURN_IF_ERROR(WriteFile(summary(), Json(result).dump(2) + "\n"));
  fs::remove_all(replaced());
  return absl::OkStatus();
}

}  // namespace empower
