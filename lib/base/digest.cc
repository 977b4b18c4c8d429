#include "lib/base/digest.h"

#include <absl/log/absl_check.h>
#include <absl/strings/escaping.h>
#include <openssl/evp.h>

#include <array>
#include <memory>

namespace empower {

std::string Digest(const std::vector<std::string_view>& parts, int digits) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hash(EVP_MD_CTX_new(),
                                                                     EVP_MD_CTX_free);
  ABSL_CHECK(EVP_DigestInit_ex(hash.get(), EVP_sha256(), nullptr));
  for (const std::string_view part : parts) {
    ABSL_CHECK(EVP_DigestUpdate(hash.get(), part.data(), part.size()));
  }
  std::array<unsigned char, EVP_MAX_MD_SIZE> sum{};
  ABSL_CHECK(EVP_DigestFinal_ex(hash.get(), sum.data(), nullptr));
  return absl::BytesToHexString(BytesOf(sum).substr(0, digits / 2));
}

}  // namespace empower
