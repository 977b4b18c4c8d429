#include "app/method_names.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <map>
#include <ranges>

#include "core/methods/settings.h"
#include "lib/base/names.h"

namespace empower {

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

}  // namespace empower
