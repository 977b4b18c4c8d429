#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "app/result.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace empower {

// Declares a command's flags. Only command.cc includes CLI11, which is slow to compile.
class Flags {
 public:
  explicit Flags(CLI::App& app) : app_(app) {}

  void Required(const std::string& name, std::string& value, const std::string& help);
  void Required(const std::string& name, std::vector<std::string>& values, const std::string& help);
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

struct Command {
  std::string name;  // "serve replay" is a command within "serve".
  std::string help;
  // Both are null for a group such as "serve".
  std::function<void(Flags&)> declare;
  std::function<absl::StatusOr<Result>(const std::stop_token&)> run;
  bool has_json = true;  // Whether --json applies.
};

std::vector<Command> Commands();

// Parses the arguments, runs the chosen command, prints its result or error, and returns the exit
// status: 0, 1 for an error, 2 for wrong usage or 130 for an interruption.
int RunCommandLine(const std::vector<Command>& commands, int argc, char** argv,
                   const std::stop_token& stop);

}  // namespace empower
