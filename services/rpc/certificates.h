#pragma once

#include <string>
#include <vector>

#include "lib/base/status.h"

// X.509 certificates and keys, as PEM text.
namespace empower {

struct TlsFiles {
  std::string authority;
  std::string certificate;
  std::string key;
};

// A certificate for these names and IP addresses, good for ten years. It is signed by a new
// authority whose key is thrown away, so trusting that authority trusts nothing else.
absl::StatusOr<TlsFiles> IssueCertificate(const std::vector<std::string>& hosts);

bool IsCertificateFor(const std::string& certificate, const std::string& host);

// INVALID_ARGUMENT unless it is a certificate that has not expired.
absl::Status CheckCertificate(const std::string& certificate);
// The same, and `key` must be its private key.
absl::Status CheckKeyPair(const std::string& certificate, const std::string& key);

}  // namespace empower
