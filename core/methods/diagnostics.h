#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace empower {

// Scalars that describe an update, by name.
using Diagnostics = std::map<std::string, at::Tensor>;

// A part of an update that leaves its gradients in parameters of its own.
using UpdateTask = std::function<void(Diagnostics&)>;

// Runs the tasks of updates and averages their diagnostics, on their device. Not thread-safe.
class DiagnosticMeans {
 public:
  // Call before each update. Summing costs a few percent of a small update, so only every eighth
  // is counted, unless `all`: a CUDA graph cannot leave anything out.
  void Begin(bool all);
  // Runs the tasks side by side. Diagnostics of one name add up.
  void Run(const std::vector<UpdateTask>& tasks);

  // Over the counted updates since the last call.
  std::map<std::string, double> TakeMeans();
  bool AreFinite() const;

 private:
  Diagnostics sums_;
  int64_t updates_ = 0;  // Since TakeMeans, like the next.
  int64_t counted_updates_ = 0;
  bool counting_ = false;
};

}  // namespace empower
