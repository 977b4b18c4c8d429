#include "lib/logs/array_cast.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>

namespace empower {
namespace {

// The arrays that a list of names, of arrays or of dictionaries, stands for.
std::vector<std::string> ArraysNamed(const std::string& list,
                                     const std::vector<std::string>& keys) {
  if (std::ranges::contains(keys, list)) return {list};
  std::vector<std::string> named;
  for (const std::string_view item : absl::StrSplit(list, ',')) {
    const std::string name(absl::StripAsciiWhitespace(item));
    std::vector<std::string> parts = keys;
    std::erase_if(parts, [&](const std::string& key) { return !key.starts_with(name + "/"); });
    SortNaturally(parts);
    named.append_range(parts.empty() ? std::vector{name} : parts);
  }
  return named;
}

// The arrays that are named like parts of a dictionary, such as "obs/position" or "obs_position",
// of the first of these `stems` that has any.
std::vector<std::string> PartsNamed(std::initializer_list<const char*> stems,
                                    const std::vector<std::string>& keys) {
  for (const char* stem : stems) {
    const RE2 part(absl::StrCat("(?i)(", stem, ")[/._].+"));
    std::vector<std::string> parts = keys;
    std::erase_if(parts, [&](const std::string& key) {
      if (!RE2::FullMatch(key, part) || key.contains("desired_goal")) return true;
      const Role role = RoleOfColumn(key);
      return role == Role::kBookkeeping || role == Role::kNextObservation;
    });
    SortNaturally(parts);
    if (!parts.empty()) return parts;
  }
  return {};
}

// Those among `keys` that follow these parts, as "next_obs/x" or "obs_next/x" follows "obs/x".
std::vector<std::string> NextParts(const std::vector<std::string>& parts,
                                   const std::vector<std::string>& keys) {
  std::vector<std::string> next;
  for (const std::string& part : parts) {
    std::string suffixed = part;
    RE2::Replace(&suffixed, "[/._]", R"(_next\0)");
    for (const std::string& name : {"next_" + part, suffixed}) {
      if (name != part && std::ranges::contains(keys, name)) next.push_back(name);
    }
  }
  return next;
}

}  // namespace

ArrayCast::ArrayCast(const ArrayFile& file, std::string path, const DataOptions& options)
    : file_(file), path_(std::move(path)), keys_(file.Keys()) {
  for (const std::string& key : keys_) {
    const Role role = RoleOfArray(key, options.rules);
    // `episodes=100` or `timeout=1000` beside the data is a remark, not a column.
    if ((role == Role::kEpisode || role == Role::kTimeout) && IsOneValue(key)) continue;
    keys_by_role_[role].push_back(key);
  }
  if (!options.episodes.empty()) keys_by_role_[Role::kEpisode] = {options.episodes};
  // `state` beside `observations` is something else, such as the simulator's.
  std::vector<std::string>& observations = keys_by_role_[Role::kObservation];
  if (std::ranges::contains(observations, "observations")) observations = {"observations"};
  const auto choose = [&](Role role, const std::string& chosen,
                          std::initializer_list<const char*> stems) {
    std::vector<std::string>& keys = keys_by_role_[role];
    if (chosen.empty() && !keys.empty()) return;
    keys = chosen.empty() ? PartsNamed(stems, keys_) : ArraysNamed(chosen, keys_);
    if (keys.size() > 1 || chosen.empty()) in_parts_.insert(role);
  };
  choose(Role::kObservation, options.observations, {"obs|observations?", "states?"});
  choose(Role::kAction, options.actions, {"acts?|actions?"});
  if (in_parts_.contains(Role::kObservation)) {
    keys_by_role_[Role::kNextObservation] = NextParts(observations, keys_);
    in_parts_.insert(Role::kNextObservation);
  } else if (!options.observations.empty() &&
             RoleOfArray(options.observations) != Role::kObservation) {
    keys_by_role_.erase(Role::kNextObservation);  // They follow other observations than these.
  }
}

std::optional<std::array<Stack, 2>> ArrayCast::Stacks() {
  std::array<Stack, 2> stacks{};
  bool is_deep = false;
  bool has_flat_flag = false;
  for (const Role role : {Role::kObservation, Role::kAction, Role::kTerminal, Role::kTimeout}) {
    for (const std::string& key : Keys(role)) {
      const std::vector<int64_t> shape = ShapeOf(key);
      if (role == Role::kTerminal || role == Role::kTimeout) {
        is_deep |= shape.size() > 1 && shape[1] > 1 && shape[1] == stacks[1][1];
        has_flat_flag |= shape.size() == 1;
        continue;
      }
      if (shape.size() < 2) return std::nullopt;
      Stack& stack = stacks[role == Role::kAction ? 1 : 0];
      if (stack[1] > 0 && stack[1] != shape[1]) return std::nullopt;
      stack = {shape[0], shape[1]};
      is_deep |= role == Role::kObservation && shape.size() > 2;
    }
  }
  // The observations' second axis may be one longer than the actions', unless a flag lacks it.
  const int64_t extra = stacks[0][1] - stacks[1][1];
  const bool agree = stacks[1][1] > 0 && (extra == 0 || (extra == 1 && !has_flat_flag));
  return is_deep && agree ? std::optional(stacks) : std::nullopt;
}

absl::StatusOr<ArrayParts> ArrayCast::OpenParts(Role role, const std::string& what) {
  const std::vector<std::string> keys = Keys(role).empty() ? std::vector{what} : Keys(role);
  if (keys.size() > 1 && !IsInParts(role))
    return Invalid(path_, ": any of ", absl::StrJoin(keys, ", "), " could be the ", what);
  for (const std::string& key : keys) RETURN_IF_ERROR(CheckHas(key));
  ASSIGN_OR_RETURN(ArrayParts parts, ArrayParts::Open(file_, keys));
  if (role == Role::kAction) rows_ = parts.rows();
  if (role == Role::kNextObservation) RETURN_IF_ERROR(CheckRows(parts.first()));
  used_.append_range(keys);
  notes_.push_back(absl::StrCat(what, ": ", absl::StrJoin(parts.keys(), ", ")));
  return parts;
}

absl::StatusOr<ArrayReader> ArrayCast::Open(const std::string& key, const std::string& what) {
  RETURN_IF_ERROR(CheckHas(key));
  ASSIGN_OR_RETURN(ArrayReader array, file_.OpenArray(key));
  RETURN_IF_ERROR(CheckRows(array));
  used_.push_back(key);
  notes_.push_back(absl::StrCat(what, ": ", key));
  return array;
}

absl::StatusOr<Clock> ArrayCast::ReadClock(const std::string& chosen) {
  std::vector<std::string> keys = Keys(Role::kStep);
  keys.append_range(Keys(Role::kTime));
  std::erase_if(keys, [&](const std::string& key) {
    if (chosen == "none" || std::ranges::contains(used_, key)) return true;
    const absl::StatusOr<ArrayReader> array = file_.OpenArray(key);
    return !array.ok() || !array->is_numeric() || array->rows() != rows_ || array->columns() != 1;
  });
  if (!chosen.empty() && chosen != "none") keys = {chosen};
  if (keys.empty()) return Clock();
  Clock clock{.name = keys[0], .counts_steps = RoleOfArray(keys[0]) == Role::kStep};
  ASSIGN_OR_RETURN(const ArrayReader array, Open(clock.name, "clock"));
  ASSIGN_OR_RETURN(clock.values, array.ReadColumn());
  return clock;
}

std::vector<float> ArrayCast::Evidence(Role role) {
  if (Keys(role).size() != 1) return {};
  std::vector<float> values = ColumnOrNothing(file_, Keys(role)[0], rows_);
  if (!values.empty()) used_.push_back(Keys(role)[0]);
  return values;
}

std::vector<std::string> ArrayCast::Notes() const {
  std::vector<std::string> notes = notes_;
  std::vector<std::string> unused = keys_;
  std::erase_if(unused, [&](const std::string& key) { return std::ranges::contains(used_, key); });
  if (!unused.empty()) notes.push_back("ignored: " + absl::StrJoin(unused, ", "));
  return notes;
}

std::vector<int64_t> ArrayCast::ShapeOf(const std::string& key) const {
  if (!std::ranges::contains(keys_, key)) return {};
  const absl::StatusOr<ArrayReader> array = file_.OpenArray(key);
  return array.ok() ? array->shape() : std::vector<int64_t>();
}

bool ArrayCast::IsOneValue(const std::string& key) const {
  const std::vector<int64_t> shape = ShapeOf(key);
  return !shape.empty() && std::ranges::max(shape) == 1;
}

absl::Status ArrayCast::CheckHas(const std::string& key) const {
  if (std::ranges::contains(keys_, key)) return absl::OkStatus();
  const auto shown = std::span(keys_).first(std::min<size_t>(keys_.size(), 20));
  return Invalid(path_, " has no array '", key, "'; it has: ", absl::StrJoin(shown, ", "));
}

absl::Status ArrayCast::CheckRows(const ArrayReader& array) const {
  if (array.rows() == rows_) return absl::OkStatus();
  return Invalid(array.name(), " has ", array.rows(), " rows, but the actions have ", rows_);
}

}  // namespace empower
