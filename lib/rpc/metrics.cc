#include "lib/rpc/metrics.h"

namespace empower {
namespace {

template <typename Builder>
auto& FamilyOf(Builder builder, const std::string& name, const std::string& help,
               prometheus::Registry& registry) {
  return builder.Name("empower_" + name).Help(help).Register(registry);
}

}  // namespace

prometheus::Counter& Metrics::Counter(const std::string& name, const std::string& help,
                                      const prometheus::Labels& labels) {
  return FamilyOf(prometheus::BuildCounter(), name, help, *registry_).Add(labels);
}

prometheus::Gauge& Metrics::Gauge(const std::string& name, const std::string& help,
                                  const prometheus::Labels& labels) {
  return FamilyOf(prometheus::BuildGauge(), name, help, *registry_).Add(labels);
}

prometheus::Histogram& Metrics::Durations(const std::string& name, const std::string& help,
                                          const prometheus::Labels& labels) {
  const prometheus::Histogram::BucketBoundaries seconds = {1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03,
                                                           0.1,  0.3,  1,    3,    10};
  return FamilyOf(prometheus::BuildHistogram(), name, help, *registry_).Add(labels, seconds);
}

}  // namespace empower
