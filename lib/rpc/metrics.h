#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <memory>
#include <string>

namespace empower {

// A process's Prometheus series. Names get the prefix "empower_". Asking again for a name and
// labels gives the same series, which lives as long as this object. Thread-safe.
class Metrics {
 public:
  prometheus::Counter& Counter(const std::string& name, const std::string& help,
                               const prometheus::Labels& labels = {});
  prometheus::Gauge& Gauge(const std::string& name, const std::string& help,
                           const prometheus::Labels& labels = {});
  // A histogram of durations in seconds.
  prometheus::Histogram& Durations(const std::string& name, const std::string& help,
                                   const prometheus::Labels& labels = {});

  const std::shared_ptr<prometheus::Registry>& registry() const { return registry_; }

 private:
  std::shared_ptr<prometheus::Registry> registry_ = std::make_shared<prometheus::Registry>();
};

// Raises a counter to a total that is kept elsewhere.
inline void RaiseTo(prometheus::Counter& counter, double total) {
  counter.Increment(total - counter.Value());
}

}  // namespace empower
