#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/synchronization/mutex.h>
#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <functional>
#include <string>
#include <vector>

#include "lib/base/files.h"

namespace empower {

// A process's Prometheus series. Names get the prefix "empower_". Asking again for a name and
// labels gives the same series, which lives as long as this object. Thread-safe.
class Metrics final : public prometheus::Collectable {
 public:
  // Starts with the process's own use of CPU and memory.
  Metrics();

  prometheus::Counter& Counter(const std::string& name, const std::string& help,
                               const prometheus::Labels& labels = {});
  prometheus::Gauge& Gauge(const std::string& name, const std::string& help,
                           const prometheus::Labels& labels = {});
  // A histogram with these upper bounds.
  prometheus::Histogram& Histogram(const std::string& name, const std::string& help,
                                   const std::vector<double>& bounds,
                                   const prometheus::Labels& labels = {});

  // Has `refresh` set series just before each scrape, for as long as a Host serves them.
  void OnScrape(std::function<void()> refresh);
  // Reports the size and free space of the disk that holds `folder`.
  void WatchDisk(const fs::path& folder);

  std::vector<prometheus::MetricFamily> Collect() const override;

 private:
  prometheus::Registry registry_;
  mutable absl::Mutex mu_;
  std::vector<std::function<void()>> refreshers_ ABSL_GUARDED_BY(mu_);
};

// Raises a counter to a total that is kept elsewhere.
inline void RaiseTo(prometheus::Counter& counter, double total) {
  counter.Increment(total - counter.Value());
}

}  // namespace empower
