#pragma once

#include <functional>
#include <memory>
#include <string>

#include "app/runs/process.h"
#include "lib/base/json.h"
#include "services/rpc/endpoints.h"
#include "tests/support/testing.h"

namespace empower {

// Waits for a condition; fails the test after two minutes.
void Await(const std::string& what, const std::function<bool()>& condition);

// Drives the real executable. Commands are split at spaces, and "@" stands for a scratch folder,
// which starts with tiny.yaml: settings under which everything takes seconds.
class ProductTest : public testing::Test {
 protected:
  struct Finished {
    int status = 0;
    std::string out;
    std::string err;
  };

  struct Server {
    std::unique_ptr<Process> process;
    Endpoints endpoints;
  };

  ProductTest();

  std::unique_ptr<Process> Start(const std::string& command, const std::string& log = "log");
  Finished Run(const std::string& command);
  // Returns the stdout of a command that must succeed.
  std::string Succeed(const std::string& command);
  Json JsonOf(const std::string& command) { return Json::parse(Succeed(command + " --json")); }
  // Returns the stderr of a command that must fail.
  std::string Fail(const std::string& command);
  // Starts `empower serve ...` and waits until it listens.
  Server Serve(const std::string& command, const std::string& address = "127.0.0.1:0");

  // Makes @/data.npz on pointmaze-medium, and @/model.safetensors from it.
  void MakeDataAndModel();
  // The body of http://ADDRESS/metrics.
  std::string Scrape(const std::string& address);
  // Live processes whose command line mentions the scratch folder.
  int ProcessesLeft() const;

  Scratch scratch_;
};

}  // namespace empower
