#include "cli/secrets.h"

#include "lib/rpc/secrets.h"

namespace empower {

void SecretsCommand::Declare(Flags& flags) {
  flags.Required("--out", out, "The folder; what it holds already is kept");
  flags.Repeated("--host", hosts, "A name or IP address by which callers reach the services");
  flags.Overwrite(overwrite);
}

absl::StatusOr<Result> SecretsCommand::Run(const std::stop_token& /*stop*/) const {
  RETURN_IF_ERROR(CreateSecrets(out, hosts, overwrite));
  return Result{.text = absl::StrCat(out, ": give services this folder as --secrets, and an agent ",
                                     "that queries only ", kAuthority, " and ", kQueryToken, "\n")};
}

}  // namespace empower
