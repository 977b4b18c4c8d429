#pragma once

#include <string_view>
#include <vector>

#include "lib/base/names.h"
#include "lib/envs/world.h"

namespace empower {

// Of OGBench's five tasks, those that "ogbench" or "ogbench-N" stands for.
template <typename Task>
absl::StatusOr<std::vector<Task>> ChooseTasks(const std::vector<Task>& all, std::string_view name) {
  std::vector<Task> chosen;
  for (int number = 1; const Task& task : all) {
    if (name == absl::StrCat("ogbench-", number++) || name == "ogbench") chosen.push_back(task);
  }
  if (chosen.empty()) return UnknownName("task", name, TaskNames());
  return chosen;
}

}  // namespace empower
