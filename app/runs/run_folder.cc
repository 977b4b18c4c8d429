#include "app/runs/run_folder.h"

#include "core/estimator/training.h"
#include "core/replay/journal.h"
#include "lib/base/json.h"

namespace empower {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunSummary, success, episodes, env_steps, updates, seconds)

namespace {

struct StoredIdentity {
  int format_version = 2;
  SettingValues identity;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoredIdentity, format_version, identity)

// Empty until the run has started.
absl::StatusOr<StoredIdentity> IdentityIn(const RunFolder& folder) {
  if (!fs::exists(folder.identity()) || !folder.HasStarted()) return StoredIdentity();
  ASSIGN_OR_RETURN(StoredIdentity stored, ReadJson<StoredIdentity>(folder.identity()));
  if (stored.format_version == 1) {  // It knew one method.
    stored.identity.insert({{"learner.method", "crl"},
                            {"learner.bonus_form", "episode"},
                            {"learner.bonus_source", "empowerment"},
                            {"learner.bonus_annealing", "0"},
                            {"learner.stitching", "0"},
                            {"actor.skill_share", "0"}});
  }
  return stored;
}

}  // namespace

std::string RunSummary::ToJson(int indent) const { return Json(*this).dump(indent); }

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

std::string RunFolder::DataId() const {
  if (std::string stored = Journal::DataIdOf(replay()); !stored.empty()) return stored;
  return ContinuationOf(model()).data_id;
}

absl::Status RunFolder::CheckContinues(const SettingValues& wanted) const {
  ASSIGN_OR_RETURN(const StoredIdentity stored, IdentityIn(*this));
  return CheckResumable(root_.string(), stored.identity, wanted, remedy_);
}

absl::Status RunFolder::Claim(const SettingValues& wanted) const {
  RETURN_IF_ERROR(CheckOwns(
      {summary(), report(), checkpoint().path(), policy(), metrics(), settings(), replaced()}));
  ASSIGN_OR_RETURN(StoredIdentity stored, IdentityIn(*this));
  RETURN_IF_ERROR(CheckResumable(root_.string(), stored.identity, wanted, remedy_));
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
  ASSIGN_OR_RETURN(const OutputLock no_learner, LockLearner());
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
                 " steps. Ask for more than that, or ", remedy_);
}

}  // namespace empower
