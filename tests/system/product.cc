#include "tests/system/product.h"

#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/time/clock.h>

namespace empower {

void Await(const std::string& what, const std::function<bool()>& condition) {
  const absl::Time deadline = absl::Now() + absl::Minutes(2);
  while (!condition()) {
    if (absl::Now() > deadline) throw std::runtime_error("gave up waiting for " + what);
    absl::SleepFor(absl::Milliseconds(20));
  }
}

ProductTest::ProductTest() {
  Must(WriteFile(scratch_ / "tiny.yaml", R"(
estimator: {updates: 50, skills: 4, width: 16, embedding_size: 4, batch_size: 32,
            behaviour_updates: 100}
learner: {width: 32, depth: 2, embedding_size: 16, batch_size: 64, bonus_width: 16}
run: {offline_updates: 10, warmup_steps: 200, updates_per_step: 0.25, evaluations: 2,
      evaluation_episodes: 2, final_episodes: 4, threads: 1}
)"));
}

std::unique_ptr<Process> ProductTest::Start(const std::string& command, const std::string& log) {
  std::vector<std::string> arguments = {EMPOWER_PROGRAM};
  for (const std::string_view word : absl::StrSplit(command, ' ')) {
    arguments.push_back(absl::StrReplaceAll(word, {{"@/", scratch_ / ""}}));
  }
  return Must(Process::Start(arguments, scratch_ / log));
}

ProductTest::Finished ProductTest::Run(const std::string& command) {
  fs::remove(scratch_ / "stderr");
  const std::unique_ptr<Process> process = Start(command, "stderr");
  Finished finished;
  for (auto line = process->ReadLine({}); line.ok(); line = process->ReadLine({})) {
    finished.out += *line + "\n";
  }
  finished.status = process->Wait(absl::Minutes(1)).value_or(-1);
  finished.err = Must(ReadFile(scratch_ / "stderr"));
  return finished;
}

std::string ProductTest::Succeed(const std::string& command) {
  const Finished finished = Run(command);
  if (finished.status != 0) throw std::runtime_error(command + "\n" + finished.err);
  return finished.out;
}

std::string ProductTest::Fail(const std::string& command) {
  const Finished finished = Run(command);
  EXPECT_THAT(finished.status, testing::AnyOf(1, 2)) << command;
  return finished.err;
}

ProductTest::Server ProductTest::Serve(const std::string& command, const std::string& address) {
  Server server{.process = Start(absl::StrCat("serve ", command, " --listen ", address))};
  const absl::StatusOr<std::string> line = server.process->ReadLine({});
  if (!line.ok()) throw std::runtime_error(command + "\n" + Must(ReadFile(scratch_ / "log")));
  const Json bound = Json::parse(*line);
  server.endpoints = {.grpc = bound.at("grpc"), .metrics = bound.at("metrics")};
  return server;
}

void ProductTest::MakeDataAndModel() {
  Succeed("collect --env pointmaze-medium --episodes 20 --out @/data.npz");
  Succeed(
      "train --data @/data.npz --env pointmaze-medium --config @/tiny.yaml"
      " --out @/model.safetensors");
}

std::string ProductTest::Scrape(const std::string& address) {
  scratch_.Python(absl::StrCat("import http.client\nc = http.client.HTTPConnection('", address,
                               "')\nc.request('GET', '/metrics')\n",
                               "open('scraped', 'wb').write(c.getresponse().read())"));
  return Must(ReadFile(scratch_ / "scraped"));
}

int ProductTest::ProcessesLeft() const {
  int count = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    count +=
        absl::StrContains(ReadFile(entry.path() / "cmdline").value_or(""), scratch_ / "") ? 1 : 0;
  }
  return count;
}

}  // namespace empower
