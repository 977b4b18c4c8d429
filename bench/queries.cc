#include <absl/log/absl_check.h>
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <thread>

#include "bench/fixtures.h"
#include "empower/v1/estimator.grpc.pb.h"
#include "services/estimator/service.h"
#include "services/rpc/client.h"
#include "services/rpc/repeated.h"

namespace empower {
namespace {

// Reports states a second, and the median and 99th percentile of a call in milliseconds.
void TimeCalls(benchmark::State& state, const std::function<void()>& call) {
  call();
  std::vector<double> times;
  while (state.KeepRunning()) {
    const auto start = std::chrono::steady_clock::now();
    call();
    times.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
            .count());
  }
  std::ranges::sort(times);
  state.counters["median_ms"] = times[times.size() / 2];
  state.counters["p99_ms"] = times[times.size() * 99 / 100];
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

void QueryInProcess(benchmark::State& state, const std::string& preset) {
  const Model model = BareModel(preset);
  const Matrix states = AntData().observations.Slice(0, state.range(0));
  TimeCalls(state, [&] { ABSL_CHECK_OK(model.Empowerment(states).status()); });
}
BENCHMARK_CAPTURE(QueryInProcess, fast, "fast")->Arg(1)->Arg(64)->Arg(10'000)->UseRealTime();
BENCHMARK_CAPTURE(QueryInProcess, paper, "paper")->Arg(10'000)->UseRealTime();

// The real service on a loopback port, called from C++.
void QueryByRpc(benchmark::State& state) {
  std::promise<std::string> address;
  const std::jthread server([&](const std::stop_token& stop) {
    const Endpoints endpoints{
        .on_listening = [&](const Endpoints& bound) { address.set_value(bound.grpc); }};
    const EstimatorJob job{
        .first_model = [](const TrainingObserver&) { return BareModel("fast"); }};
    ABSL_CHECK_OK(ServeEstimator(endpoints, job, stop));
  });
  const Peer<v1::EstimatorService> estimator("the estimator", address.get_future().get());
  v1::QueryRequest request;
  for (int64_t row = 0; row < state.range(0); ++row) {
    AppendTo(request.add_states()->mutable_values(), AntData().observations.Row(row));
  }
  TimeCalls(state, [&] {
    ABSL_CHECK_OK(estimator.Call(&v1::EstimatorService::Stub::Query, request, {}).status());
  });
}
BENCHMARK(QueryByRpc)->Arg(1)->Arg(64)->Arg(10'000)->UseRealTime();

}  // namespace
}  // namespace empower
