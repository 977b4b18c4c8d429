#include "tests/support/testing.h"

#include <cstdlib>

#include "cli/process.h"

namespace empower {

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "empower-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  root_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

void Scratch::Python(const std::string& code) const {
  const std::string program = "import os, sys, numpy as np\nos.chdir(sys.argv[1])\n" + code;
  const std::string log = *this / "python.log";
  if (Must(Process::Start({EMPOWER_PYTHON, "-c", program, root_}, log))->Wait(absl::Minutes(1)) !=
      0) {
    throw std::runtime_error(Must(ReadFile(log)));
  }
}

}  // namespace empower
