#include "services/rpc/secrets.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/strip.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>

#include <algorithm>

#include "services/rpc/certificates.h"

namespace empower {
namespace {

constexpr size_t kLeastTokenLength = 16;

absl::Status CreateToken(const fs::path& path, int mode) {
  std::string bytes(32, '\0');
  if (RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), std::ssize(bytes)) != 1) {
    return absl::InternalError("the system gives no random numbers");
  }
  return WriteFile(path, absl::BytesToHexString(bytes), mode);
}

// Where a new certificate waits for its key and authority, and so shows that those are ours.
fs::path PendingCertificate(const fs::path& folder) {
  return (folder / kCertificate) += ".pending";
}

absl::Status CheckNoKeyIsLost(const fs::path& folder) {
  for (const fs::path& path : {folder / kPrivateKey, folder / kAuthority}) {
    if (!fs::exists(path) || fs::exists(PendingCertificate(folder))) continue;
    return Refused(path.string(), " is there without ", kCertificate,
                   ". Add that, or pass --overwrite to replace all of the secrets");
  }
  return absl::OkStatus();
}

absl::Status CreateTls(const fs::path& folder, std::vector<std::string> hosts) {
  hosts.insert(hosts.end(), {"localhost", "127.0.0.1", "::1", "estimator", "replay", "learner"});
  ASSIGN_OR_RETURN(const TlsFiles files, IssueCertificate(hosts));
  RETURN_IF_ERROR(WriteFile(PendingCertificate(folder), files.certificate));
  // The certificate goes first and comes last, so it is never there with another key.
  fs::remove(folder / kCertificate);
  RETURN_IF_ERROR(WriteFile(folder / kPrivateKey, files.key, 0600));
  RETURN_IF_ERROR(WriteFile(folder / kAuthority, files.authority));
  fs::rename(PendingCertificate(folder), folder / kCertificate);
  return absl::OkStatus();
}

}  // namespace

absl::Status CreateSecrets(const fs::path& folder, const std::vector<std::string>& hosts,
                           bool overwrite) {
  if (!fs::exists(folder)) {
    RETURN_IF_ERROR(CreateFolder(folder));
    fs::permissions(folder, fs::perms::owner_all);
  }
  ASSIGN_OR_RETURN(const OutputLock lock, OutputLock::Take(folder / kCertificate));
  const bool is_missing = !fs::exists(folder / kCertificate);
  if (is_missing && !overwrite) RETURN_IF_ERROR(CheckNoKeyIsLost(folder));
  if (is_missing || overwrite) RETURN_IF_ERROR(CreateTls(folder, hosts));
  ASSIGN_OR_RETURN(const std::string certificate, ReadFile(folder / kCertificate));
  for (const std::string& host : hosts) {
    if (IsCertificateFor(certificate, host)) continue;
    return Refused((folder / kCertificate).string(), " is not for ", host,
                   ". Pass --overwrite to replace all of the secrets");
  }
  // Prometheus and Grafana run as other users, and read theirs through the group.
  for (const auto& [name, mode] :
       {std::pair(kQueryToken, 0600), std::pair(kRunToken, 0600), std::pair(kMetricsToken, 0640),
        std::pair(kGrafanaPassword, 0640)}) {
    if (overwrite || !fs::exists(folder / name)) RETURN_IF_ERROR(CreateToken(folder / name, mode));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadToken(const fs::path& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path, 4096));
  const std::string_view token =
      absl::StripAsciiWhitespace(absl::StripPrefix(text, "\xEF\xBB\xBF"));
  if (token.size() < kLeastTokenLength || !std::ranges::all_of(token, absl::ascii_isgraph)) {
    return Invalid(path.string(), " must hold one word of at least ", kLeastTokenLength,
                   " ASCII characters");
  }
  return std::string(token);
}

bool IsSameToken(std::string_view given, std::string_view expected) {
  return given.size() == expected.size() &&
         CRYPTO_memcmp(given.data(), expected.data(), given.size()) == 0;
}

absl::StatusOr<Credentials> Credentials::Load(const fs::path& folder, const char* token_name) {
  Credentials credentials;
  if (folder.empty()) return credentials;
  ASSIGN_OR_RETURN(credentials.authority, ReadFile(folder / kAuthority));
  RETURN_IF_ERROR(Within((folder / kAuthority).string(), CheckCertificate(credentials.authority)));
  ASSIGN_OR_RETURN(credentials.token, ReadToken(folder / token_name));
  return credentials;
}

}  // namespace empower
