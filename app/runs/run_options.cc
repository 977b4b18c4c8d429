#include "app/runs/run_options.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <string_view>
#include <vector>

#include "app/runs/run_folder.h"
#include "core/estimator/training.h"
#include "core/methods/settings.h"
#include "lib/base/names.h"
#include "lib/base/status.h"

namespace empower {
namespace {

constexpr std::string_view kNoBonus = "learner.bonus_weight=0";

// The settings, as key=value, that a name such as "supe+empowerment" stands for. Without a source
// for the bonus there is none.
absl::StatusOr<std::vector<std::string>> MethodAssignments(std::string_view method) {
  std::map<std::string, std::string> meanings = {
      {"empowerment", "learner.bonus_source=empowerment"},
      {"origin", "learner.bonus_source=origin"},
      {"shuffled", "learner.bonus_source=shuffled"},
      {"window", "learner.bonus_form=window"},
      {"reward", "learner.bonus_form=reward"},
      {"annealed", "learner.bonus_annealing=0.5"},
      {"skills", "actor.skill_share=0.25"},
      {"offline", "learner.online_fraction=0"}};
  for (const std::string& learner : MethodNames()) meanings[learner] = "learner.method=" + learner;
  std::map<std::string, std::string> words_by_key;
  std::vector<std::string> assignments;
  const std::string name = absl::StrReplaceAll(absl::AsciiStrToLower(method), {{" ", ""}});
  const std::string plain = absl::StrReplaceAll(name, {{"crl+rnd", "rnd"}});
  for (const std::string& word : std::vector<std::string>(absl::StrSplit(plain, '+'))) {
    if (!meanings.contains(word) && !word.contains('=')) {
      return UnknownName("part of a method", word,
                         std::ranges::to<std::vector>(std::views::keys(meanings)));
    }
    const std::string& assignment =
        assignments.emplace_back(meanings.contains(word) ? meanings.at(word) : word);
    const auto [earlier, added] =
        words_by_key.emplace(assignment.substr(0, assignment.find('=')), word);
    if (!added) return Invalid("'", method, "' has both ", earlier->second, " and ", word);
  }
  if (!words_by_key.contains("learner.method"))
    return Invalid("'", method, "' names no learner; start it with ",
                   absl::StrJoin(MethodNames(), " or "));
  if (words_by_key.contains("learner.bonus_source")) return assignments;
  for (const auto& [key, word] : words_by_key) {
    if (key.starts_with("learner.bonus_"))
      return Invalid("'", method, "' has ", word, " but no bonus; add +empowerment");
  }
  assignments.emplace_back(kNoBonus);
  return assignments;
}

}  // namespace

absl::StatusOr<Settings> RunOptions::Resolve(bool afresh) const {
  SettingsSource all = settings;
  std::vector<std::string> meant;
  if (!method.empty()) {
    ASSIGN_OR_RETURN(meant, MethodAssignments(method));
  }
  all.assignments.append_range(meant);
  if (!task.empty()) all.assignments.push_back("run.task=" + task);
  if (steps > 0) all.assignments.push_back(absl::StrCat("run.env_steps=", steps));
  SettingValues defaults;
  if (!afresh) {
    defaults = RunFolder(out).FormerDefaults();
    defaults.merge(ContinuationOf(RunFolder(out).model()).defaults);
  }
  ASSIGN_OR_RETURN(Settings resolved, all.Resolve(env, defaults));
  const LearnerSettings& learner = resolved.learner;
  if (!meant.empty() && !learner.bonus.is_on() && !std::ranges::contains(meant, kNoBonus)) {
    return Invalid("'", method, "' has a bonus, but learner.bonus_weight is 0");
  }
  RETURN_IF_ERROR(learner.chosen().Validate(learner, resolved.actor.skill_share));
  return resolved;
}

absl::StatusOr<RunJob> RunOptions::Job(const Settings& resolved) const {
  ASSIGN_OR_RETURN(const World* world, FindWorld(env));
  return RunJob{.world = world,
                .learner = resolved.learner,
                .run = resolved.run,
                .seed = static_cast<uint64_t>(seed),
                .device = device};
}

}  // namespace empower
