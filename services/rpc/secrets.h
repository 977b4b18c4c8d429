#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lib/base/files.h"
#include "lib/base/status.h"

// A secrets folder holds what lets services trust each other beyond loopback.
namespace empower {

inline constexpr const char* kQueryToken = "query.token";      // Opens the estimator, and no more.
inline constexpr const char* kRunToken = "run.token";          // Opens replay, learner and actors.
inline constexpr const char* kMetricsToken = "metrics.token";  // Opens /metrics.
inline constexpr const char* kGrafanaPassword = "grafana.password";
inline constexpr const char* kAuthority = "ca.crt";  // What callers trust.
inline constexpr const char* kCertificate = "tls.crt";
inline constexpr const char* kPrivateKey = "tls.key";

// Makes whichever of the files are missing, or all if `overwrite`. The certificate is for loopback,
// the services' own names and `hosts`; one that exists and lacks a host is refused.
absl::Status CreateSecrets(const fs::path& folder, const std::vector<std::string>& hosts,
                           bool overwrite);

// Without the white space around it. One that would be easy to guess is refused.
absl::StatusOr<std::string> ReadToken(const fs::path& path);

// Takes a time that does not depend on where they differ.
bool IsSameToken(std::string_view given, std::string_view expected);

// What a caller needs. Both are empty for plain text.
struct Credentials {
  std::string authority;
  std::string token;

  // Empty for an empty `folder`.
  static absl::StatusOr<Credentials> Load(const fs::path& folder, const char* token_name);
};

}  // namespace empower
