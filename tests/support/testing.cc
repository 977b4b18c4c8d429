#include "tests/support/testing.h"

#include <cstdlib>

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
  Must(WriteFile(*this / "script.py", "import os, sys, numpy as np\n" + code));
  const std::string command =
      absl::StrCat("cd '", root_.string(), "' && '" EMPOWER_PYTHON "' script.py 2>python.log");
  // NOLINTNEXTLINE(bugprone-command-processor): the command is the test's own.
  if (std::system(command.c_str()) != 0)
    throw std::runtime_error(Must(ReadFile(*this / "python.log")));
}

}  // namespace empower
