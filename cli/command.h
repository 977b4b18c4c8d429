#pragma once

#include <cstdint>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "lib/base/status.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace empower {

// Declares a command's flags. Only command.cc includes CLI11, which is slow to compile.
class Flags {
 public:
  explicit Flags(CLI::App& app) : app_(app) {}

  void Required(const std::string& name, std::string& value, const std::string& help);
  // A value that is not empty or zero is shown as the default.
  void Optional(const std::string& name, std::string& value, const std::string& help);
  // Takes whole numbers from `min` to `max`, also in forms such as 1e6.
  void Number(const std::string& name, int64_t& value, int64_t min, int64_t max,
              const std::string& help);
  // Takes a number from 0 to 1.
  void Fraction(const std::string& name, double& value, const std::string& help);
  void Repeated(const std::string& name, std::vector<std::string>& values, const std::string& help);
  void Switch(const std::string& name, bool& value, const std::string& help);

  // Flags that mean the same in every command.
  void Seed(int64_t& seed);
  void Device(std::string& device);
  void Overwrite(bool& overwrite);

 private:
  CLI::App& app_;
};

// What a command found: named values for --json, and the same for people.
struct Result {
  std::string json;
  std::string text;
};

class Command {
 public:
  virtual ~Command() = default;

  virtual void Declare(Flags& flags) = 0;
  // Progress goes to stderr. The caller prints the result.
  virtual absl::StatusOr<Result> Run(const std::stop_token& stop) const = 0;
  // Whether --json applies.
  virtual bool has_json() const { return true; }
};

// Runs a command as a part of another, with its result on stderr.
absl::Status RunStage(const Command& command, const std::stop_token& stop);

struct CommandEntry {
  std::string name;  // "serve replay" is a command within "serve".
  std::string help;
  std::shared_ptr<Command> command;  // Null for a group such as "serve".
};

// Parses the arguments, runs the chosen command, prints its result or error, and returns the exit
// status: 0, 1 for an error, 2 for wrong usage or 130 for an interruption.
int RunCommandLine(const std::vector<CommandEntry>& commands, int argc, char** argv,
                   const std::stop_token& stop);

}  // namespace empower
