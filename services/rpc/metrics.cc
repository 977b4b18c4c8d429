#include "services/rpc/metrics.h"

#include <unistd.h>

#include <ctime>
#include <fstream>

#include "lib/base/threads.h"

namespace empower {
namespace {

template <typename Builder>
auto& FamilyOf(Builder builder, const std::string& name, const std::string& help,
               prometheus::Registry& registry) {
  return builder.Name("empower_" + name).Help(help).Register(registry);
}

}  // namespace

Metrics::Metrics() {
  Gauge("process_cores", "Cores that the process may use.").Set(AvailableCores());
  OnScrape([this] {
    RaiseTo(Counter("process_cpu_seconds_total", "CPU time used."),
            static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    Gauge("process_resident_memory_bytes", "Memory in use.").Set(pages * getpagesize());
  });
}

prometheus::Counter& Metrics::Counter(const std::string& name, const std::string& help,
                                      const prometheus::Labels& labels) {
  return FamilyOf(prometheus::BuildCounter(), name, help, registry_).Add(labels);
}

prometheus::Gauge& Metrics::Gauge(const std::string& name, const std::string& help,
                                  const prometheus::Labels& labels) {
  return FamilyOf(prometheus::BuildGauge(), name, help, registry_).Add(labels);
}

prometheus::Histogram& Metrics::Histogram(const std::string& name, const std::string& help,
                                          const std::vector<double>& bounds,
                                          const prometheus::Labels& labels) {
  return FamilyOf(prometheus::BuildHistogram(), name, help, registry_).Add(labels, bounds);
}

void Metrics::OnScrape(std::function<void()> refresh) {
  const absl::MutexLock lock(mu_);
  refreshers_.push_back(std::move(refresh));
}

void Metrics::WatchDisk(const fs::path& folder) {
  OnScrape([this, folder] {
    std::error_code error;
    const fs::space_info disk = fs::space(folder, error);
    if (error) return;
    Gauge("disk_size_bytes", "Size of the disk that the service writes to.")
        .Set(static_cast<double>(disk.capacity));
    Gauge("disk_free_bytes", "Room left on it.").Set(static_cast<double>(disk.available));
  });
}

std::vector<prometheus::MetricFamily> Metrics::Collect() const {
  const absl::MutexLock lock(mu_);
  for (const auto& refresh : refreshers_) refresh();
  return registry_.Collect();
}

}  // namespace empower
