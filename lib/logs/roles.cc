#include "lib/logs/roles.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>

#include "lib/base/names.h"
#include "lib/data/float_rows.h"

namespace empower {
namespace {

struct Pattern {
  Role role;
  LazyRE2 names;
  std::optional<Rules> only;

  bool Matches(const std::string& plain, Rules rules) const {
    return only.value_or(rules) == rules && RE2::FullMatch(plain, *names);
  }
};

// Lower-case words joined by underscores.
std::string Plain(std::string_view name) {
  std::string plain = absl::AsciiStrToLower(name);
  RE2::GlobalReplace(&plain, "[^a-z0-9]+", "_");
  RE2::GlobalReplace(&plain, "^_|_$", "");
  return plain;
}

// The indices that one item of a list stands for.
absl::StatusOr<std::vector<int64_t>> Match(std::string_view item,
                                           const std::vector<std::string>& names) {
  std::vector<int64_t> columns;
  for (int64_t i = 0; i < std::ssize(names); ++i) {
    if (item.ends_with('*') ? absl::StartsWithIgnoreCase(names[i], item.substr(0, item.size() - 1))
                            : absl::EqualsIgnoreCase(names[i], item)) {
      columns.push_back(i);
    }
  }
  if (!columns.empty()) return columns;

  int64_t first = 0;
  int64_t last = 0;
  if (RE2::FullMatch(item, R"((\d+))", &first)) {
    last = first;
  } else if (!RE2::FullMatch(item, R"((\d+)-(\d+))", &first, &last) || last < first) {
    for (const char* inside : {"[*", ".*"}) {
      if (item.ends_with('*')) break;
      if (auto parts = Match(absl::StrCat(item, inside), names); parts.ok()) return parts;
    }
    if (std::ranges::all_of(names, &std::string::empty)) {
      return Invalid("'", item, "' is not a column number, and these columns have no names");
    }
    return UnknownName("column", item, names);
  }
  if (last >= std::ssize(names)) {
    return Invalid("there is no column ", last, "; they go from 0 to ", names.size() - 1);
  }
  columns.resize(last - first + 1);
  std::ranges::iota(columns, first);
  return columns;
}

}  // namespace

Role RoleOfArray(std::string_view name, Rules rules) {
  static const std::array<Pattern, 22> kPatterns = {{
      {Role::kObservation, {"obs|observations?|states?"}},
      {Role::kAction, {"acts?|actions?"}},
      {Role::kNextObservation,
       {"next_?(obs|observations?|states?)|(obs|observations?|states?)_?next"}},
      {Role::kTerminal, {"(is_)?(terminals?|terminated|terminations?|dones?)"}},
      {Role::kTimeout,
       {"(is_|time_?limit_)?(time_?outs?|truncated|truncations?|truncs?|last)|episode_ends?"}},
      {Role::kStart, {"is_first|episode_starts?"}},
      {Role::kValid, {"valids"}},
      {Role::kEpisode, {"(episode|ep|trajectory|traj|env)s?(_?(ids?|index|idx|number|num))?"}},
      {Role::kReward, {"rewards?"}},
      {Role::kSuccess, {"(infos?_)?(is_)?success"}},
      {Role::kMask, {"masks?|discounts?"}},
      {Role::kStep, {"(time_?)?steps?(_(id|index|idx|number|num|no|count|counter))?"}},
      {Role::kTime, {"t|time|timestamp"}},
      {Role::kBookkeeping, {"|(rewards?|infos?|unnamed|goals?)(_.*)?|returns?|index|row|seed"}},

      {Role::kTerminal,
       {"(episode|ep)_(done|terminated)|(dones?|terminals?)_(float|flag)|game_?over|absorbing"},
       Rules::kCurrent},
      {Role::kTimeout,
       {"is_end|end_of_episode|eoe|last_step|(is_|episode_)?(finished|ended)|episode_over"},
       Rules::kCurrent},
      {Role::kStart, {"first_step|new_episode|is_init"}, Rules::kCurrent},
      {Role::kMask, {"(not|non)_?(dones?|terminals?)"}, Rules::kCurrent},
      {Role::kStep, {"(episode|ep|global|env)_steps?|frame_(id|index|idx)"}, Rules::kCurrent},
      {Role::kTime, {"date_?time|(time|timestamp)_(s|sec|seconds|ms|us|ns)"}, Rules::kCurrent},
      {Role::kBookkeeping, {"returns?_to_go|step_type"}},
      {Role::kBookkeeping, {"(returns?|(time_?)?steps?)_.*"}, Rules::kFormer},
  }};
  const std::string plain = Plain(name);
  for (const Pattern& pattern : kPatterns) {
    if (pattern.Matches(plain, rules)) return pattern.role;
  }
  return Role::kUnknown;
}

Role RoleOfColumn(std::string_view name, Rules rules) {
  static const std::array<Pattern, 5> kPatterns = {{
      {Role::kBookkeeping, {"(acts?|actions?)_(probs?|masks?|logits?)(_.+)?"}, Rules::kCurrent},
      {Role::kUnknown, {"state_of_.+"}, Rules::kCurrent},
      {Role::kBookkeeping, {"(acts?|actions?)_(log_?p(rob)?s?|means?|(log_?)?stds?)(_.+)?"}},
      {Role::kObservation, {R"((obs|observations?|states?)(_.+|\d+)|s_?\d+)"}},
      {Role::kAction, {R"((acts?|actions?)(_.+|\d+)|[au]_?\d+)"}},
  }};
  const std::string plain = Plain(name);
  // A name in another script has no plain form, but is not the empty name of an index column.
  if (plain.empty() && !name.empty()) return Role::kUnknown;
  if (plain == "t" && !std::ranges::all_of(name, absl::ascii_isascii))
    return Role::kBookkeeping;  // Δt
  if (std::string now = plain; RE2::Replace(&now, "^next_|_next(_|$)", "_")) {
    const Role role = RoleOfColumn(now, rules);
    return role == Role::kObservation || role == Role::kUnknown ? Role::kNextObservation
                                                                : Role::kBookkeeping;
  }
  for (const Pattern& pattern : kPatterns) {
    if (pattern.Matches(plain, rules)) return pattern.role;
  }
  return RoleOfArray(name, rules);
}

absl::StatusOr<std::vector<int64_t>> ParseColumns(std::string_view list,
                                                  const std::vector<std::string>& names) {
  std::vector<int64_t> columns;
  for (const std::string_view item : absl::StrSplit(list, ',', absl::SkipWhitespace())) {
    ASSIGN_OR_RETURN(const std::vector<int64_t> matches,
                     Match(absl::StripAsciiWhitespace(item), names));
    for (const int64_t column : matches) {
      if (std::ranges::contains(columns, column)) return Invalid("'", item, "' is listed twice");
      columns.push_back(column);
    }
  }
  return columns;
}

bool IsImage(std::span<const int64_t> shape) {
  const double values = std::ranges::fold_left(shape, 1.0, std::multiplies());
  return shape.size() >= 3 || values > kMaxColumns ||
         (shape.size() == 2 && std::ranges::min(shape) >= 16);
}

std::vector<std::string> CellNames(const std::string& name, int64_t cells) {
  if (cells == 1) return {name};
  std::vector<std::string> names(cells);
  for (int64_t i = 0; i < cells; ++i) names[i] = absl::StrCat(name, "[", i, "]");
  return names;
}

absl::StatusOr<std::vector<int64_t>> FindColumns(const std::vector<std::string>& wanted,
                                                 const std::vector<std::string>& names,
                                                 std::string_view who) {
  std::vector<int64_t> columns;
  for (const std::string& name : wanted) {
    const auto same = [&](const std::string& other) { return absl::EqualsIgnoreCase(name, other); };
    auto found = std::ranges::find(names, name);
    if (found == names.end()) found = std::ranges::find_if(names, same);
    if (found == names.end()) return Invalid(who, " needs a column '", name, "'");
    if (std::ranges::count(names, *found) > 1) return Invalid("the header has '", name, "' twice");
    columns.push_back(found - names.begin());
  }
  return columns;
}

}  // namespace empower
