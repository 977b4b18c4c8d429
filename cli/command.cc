#include "cli/command.h"

#include <CLI/CLI.hpp>
#include <iostream>
#include <map>

#include "app/runs/process.h"
#include "lib/base/files.h"
#include "lib/base/names.h"
#include "lib/base/settings.h"

namespace empower {
namespace {

int Conclude(const absl::StatusOr<Result>& result, bool as_json) {
  if (absl::IsCancelled(result.status())) {
    std::cerr << "Interrupted.\n";
    return 130;
  }
  if (!result.ok()) {
    std::cerr << "error: " << result.status().message() << '\n';
    return std::cerr ? 1 : kUnwrittenError;
  }
  if (std::cout << (as_json ? result->json + "\n" : result->text) << std::flush) return 0;
  std::cerr << "error: cannot write to standard output\n";
  return 1;
}

// No command has a use for one file in two roles, and one of them may be to write it.
absl::Status CheckFilesDiffer(const CLI::App& command) {
  std::vector<std::pair<std::string, fs::path>> files;
  for (const char* flag : {"--data", "--states", "--config", "--env", "--expert", "--model",
                           "--store", "--report", "--out"}) {
    const CLI::Option* option = command.get_option_no_throw(flag);
    if (option == nullptr || option->empty()) continue;
    std::error_code ignored;
    for (const fs::path path : option->results()) {
      for (const auto& [other, taken] : files) {
        if (fs::is_regular_file(path, ignored) && fs::equivalent(path, taken, ignored))
          return Invalid(other, " and ", flag, " are both ", path.string());
      }
    }
    for (const std::string& path : option->results()) files.emplace_back(flag, path);
  }
  return absl::OkStatus();
}

std::string NotEmpty(const std::string& text) { return text.empty() ? "is empty" : ""; }

// Parses as a setting does.
template <typename Number>
void AddNumber(CLI::App& app, const std::string& name, Number& value, SettingsTable::Range range,
               const std::string& help) {
  const auto parse = [=, &value](const std::string& text) {
    SettingsTable table;
    table.Add(name, value, range, "");
    if (const absl::Status status = table.Set(name, text); !status.ok()) {
      throw CLI::ValidationError(std::string(status.message()));
    }
  };
  app.add_option_function<std::string>(name, parse, help)
      ->type_name("N")
      ->default_str(value != 0 ? absl::StrCat(value) : "");
}

}  // namespace

void Flags::Required(const std::string& name, std::string& value, const std::string& help) {
  app_.add_option(name, value, help)->required()->check(NotEmpty);
}

void Flags::Required(const std::string& name, std::vector<std::string>& values,
                     const std::string& help) {
  app_.add_option(name, values, help)->required()->check(NotEmpty);
}

void Flags::Optional(const std::string& name, std::string& value, const std::string& help) {
  app_.add_option(name, value, help)->capture_default_str();
}

void Flags::Number(const std::string& name, int64_t& value, int64_t min, int64_t max,
                   const std::string& help) {
  AddNumber(app_, name, value, {.min = static_cast<double>(min), .max = static_cast<double>(max)},
            help);
}

void Flags::Fraction(const std::string& name, double& value, const std::string& help) {
  AddNumber(app_, name, value, {.min = 0, .max = 1}, help);
}

void Flags::Repeated(const std::string& name, std::vector<std::string>& values,
                     const std::string& help) {
  app_.add_option(name, values, help);
}

void Flags::Switch(const std::string& name, bool& value, const std::string& help) {
  app_.add_flag(name, value, help);
}

void Flags::Seed(int64_t& seed) {
  Number("--seed", seed, 0, 0xffffffff, "Random seed (default 0)");
}

void Flags::Device(std::string& device) {
  app_.add_option("--device", device, "Where the networks run")
      ->capture_default_str()
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}));
}

void Flags::Overwrite(bool& overwrite) {
  Switch("--overwrite", overwrite, "Start afresh, replacing what --out holds");
}

int RunCommandLine(const std::vector<Command>& commands, int argc, char** argv,
                   const std::stop_token& stop) {
  CLI::App app("Estimates empowerment from reward-free logs, and explores with it.", "empower");
  app.set_version_flag("--version", EMPOWER_VERSION);
  bool as_json = false;
  const Command* chosen = nullptr;
  absl::Status files;
  std::map<std::string, CLI::App*> groups = {{"", app.require_subcommand(1)}};
  std::vector<std::string> names;
  for (const Command& command : commands) {
    const std::string& name = command.name;
    const size_t space = name.find(' ');
    const bool nested = space != std::string::npos;
    CLI::App* sub = groups.at(nested ? name.substr(0, space) : "")
                        ->add_subcommand(nested ? name.substr(space + 1) : name, command.help);
    if (!nested) names.push_back(name);
    if (command.run == nullptr) {
      groups[name] = sub->require_subcommand(1);
      continue;
    }
    Flags flags(*sub);
    command.declare(flags);
    if (command.has_json) flags.Switch("--json", as_json, "Print the result as JSON");
    sub->callback([&, sub] {
      chosen = &command;
      files = CheckFilesDiffer(*sub);
    });
  }

  if (argc > 1 && argv[1][0] != '-' && !std::ranges::contains(names, argv[1])) {
    Conclude(UnknownName("command", argv[1], names), false);
    return 2;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (argc == 1) std::cerr << app.help();
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (!files.ok()) return Conclude(files, false);

  absl::StatusOr<Result> result;
  const absl::Status status = Catching([&] { return (result = chosen->run(stop)).status(); });
  return Conclude(status.ok() ? result : status, as_json);
}

}  // namespace empower
