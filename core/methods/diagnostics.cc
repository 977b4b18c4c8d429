#include "core/methods/diagnostics.h"

#include <ATen/ops/zeros_like.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/nn/runtime.h"

namespace empower {

void DiagnosticMeans::Begin(bool all) {
  counting_ = updates_++ % 8 == 0 || all;
  if (counting_) ++counted_updates_;
}

void DiagnosticMeans::Run(const std::vector<UpdateTask>& tasks) {
  std::vector<Diagnostics> diagnostics(tasks.size());
  std::vector<std::function<void()>> calls(tasks.size());
  for (size_t i = 0; i < tasks.size(); ++i) calls[i] = [&, i] { tasks[i](diagnostics[i]); };
  SideBySide(calls);
  if (!counting_) return;
  for (const Diagnostics& own : diagnostics) {
    for (const auto& [name, value] : own) {
      if (!sums_.contains(name)) sums_[name] = at::zeros_like(value);
      sums_[name].add_(value);
    }
  }
}

std::map<std::string, double> DiagnosticMeans::TakeMeans() {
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

bool DiagnosticMeans::AreFinite() const {
  return std::ranges::all_of(sums_, [](const Diagnostics::value_type& sum) {
    return std::isfinite(sum.second.item<float>());
  });
}

}  // namespace empower
