#include "services/learner/methods/readings.h"

#include <ATen/ops/zeros_like.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/nn/runtime.h"

namespace empower {

void ReadingSums::Begin(bool all) {
  counting_ = updates_++ % 8 == 0 || all;
  if (counting_) ++counted_updates_;
}

void ReadingSums::Run(const std::vector<UpdateTask>& tasks) {
  std::vector<Readings> readings(tasks.size());
  std::vector<std::function<void()>> calls(tasks.size());
  for (size_t i = 0; i < tasks.size(); ++i) calls[i] = [&, i] { tasks[i](readings[i]); };
  SideBySide(calls);
  if (!counting_) return;
  for (const Readings& own : readings) {
    for (const auto& [name, reading] : own) {
      if (!sums_.contains(name)) sums_[name] = at::zeros_like(reading);
      sums_[name].add_(reading);
    }
  }
}

std::map<std::string, double> ReadingSums::TakeMeans() {
  if (counted_updates_ == 0) return {};
  const auto count = static_cast<double>(std::exchange(counted_updates_, 0));
  updates_ = 0;
  std::map<std::string, double> means;
  for (const auto& [name, sum] : sums_) {
    means[name] = sum.item<double>() / count;
    sum.zero_();
  }
  return means;
}

bool ReadingSums::AreFinite() const {
  return std::ranges::all_of(sums_, [](const Readings::value_type& sum) {
    return std::isfinite(sum.second.item<float>());
  });
}

}  // namespace empower
