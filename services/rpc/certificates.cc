#include "services/rpc/certificates.h"

#include <absl/strings/str_join.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <re2/re2.h>

#include <map>
#include <memory>
#include <stdexcept>

namespace empower {
namespace {

using Key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;
using Buffer = std::unique_ptr<BIO, decltype(&BIO_free)>;

// For calls that fail only when the library itself is broken.
void Require(bool succeeded) {
  if (!succeeded) throw std::runtime_error("OpenSSL cannot make a certificate");
}

Key NewKey() {
  Key key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  Require(key != nullptr);
  return key;
}

// Without an issuer it is signed by itself.
Certificate Sign(const std::string& name, EVP_PKEY* key, X509* issuer, EVP_PKEY* issuer_key,
                 const std::map<int, std::string>& extensions) {
  Certificate certificate(X509_new(), X509_free);
  X509* made = certificate.get();
  const auto* text = reinterpret_cast<const unsigned char*>(name.c_str());
  Require(made != nullptr && X509_set_version(made, X509_VERSION_3) == 1 &&
          ASN1_INTEGER_set(X509_get_serialNumber(made), issuer == nullptr ? 1 : 2) == 1 &&
          X509_time_adj_ex(X509_getm_notBefore(made), -1, 0, nullptr) != nullptr &&
          X509_time_adj_ex(X509_getm_notAfter(made), 3650, 0, nullptr) != nullptr &&
          X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_ASC, text, -1, -1,
                                     0) == 1 &&
          X509_set_pubkey(made, key) == 1);
  if (issuer == nullptr) issuer = made;
  Require(X509_set_issuer_name(made, X509_get_subject_name(issuer)) == 1);
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, made, nullptr, nullptr, 0);
  for (const auto& [id, setting] : extensions) {
    const std::unique_ptr<X509_EXTENSION, decltype(&X509_EXTENSION_free)> extension(
        X509V3_EXT_conf_nid(nullptr, &context, id, setting.c_str()), X509_EXTENSION_free);
    Require(extension != nullptr && X509_add_ext(made, extension.get(), -1) == 1);
  }
  Require(X509_sign(made, issuer_key, EVP_sha256()) > 0);
  return certificate;
}

template <typename Write, typename... Arguments>
std::string Pem(Write write, Arguments... arguments) {
  const Buffer buffer(BIO_new(BIO_s_mem()), BIO_free);
  Require(write(buffer.get(), arguments...) == 1);
  char* bytes = nullptr;
  const auto size = static_cast<size_t>(BIO_get_mem_data(buffer.get(), &bytes));
  return {bytes, size};
}

Buffer Reading(const std::string& text) { return {BIO_new_mem_buf(text.c_str(), -1), BIO_free}; }

Certificate Parse(const std::string& pem) {
  return {PEM_read_bio_X509(Reading(pem).get(), nullptr, nullptr, nullptr), X509_free};
}

bool IsAddress(const std::string& host) {
  ASN1_OCTET_STRING* address = a2i_IPADDRESS(host.c_str());
  const bool parsed = address != nullptr;
  ASN1_OCTET_STRING_free(address);
  return parsed;
}

}  // namespace

absl::StatusOr<TlsFiles> IssueCertificate(const std::vector<std::string>& hosts) {
  std::vector<std::string> names;
  for (const std::string& host : hosts) {
    const bool address = IsAddress(host);
    if (!RE2::FullMatch(host, address ? R"([[:xdigit:].:]+)" : R"((\*\.)?[\w-]+(\.[\w-]+)*)")) {
      return Invalid("'", host, "' is not a host name or an IP address");
    }
    names.push_back((address ? "IP:" : "DNS:") + host);
  }
  const Key authority_key = NewKey();
  const Key key = NewKey();
  const Certificate authority =
      Sign("empower authority", authority_key.get(), nullptr, authority_key.get(),
           {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
            {NID_key_usage, "critical,keyCertSign"},
            {NID_subject_key_identifier, "hash"}});
  const Certificate certificate = Sign("empower", key.get(), authority.get(), authority_key.get(),
                                       {{NID_basic_constraints, "critical,CA:FALSE"},
                                        {NID_ext_key_usage, "serverAuth"},
                                        {NID_authority_key_identifier, "keyid"},
                                        {NID_subject_alt_name, absl::StrJoin(names, ",")}});
  return TlsFiles{
      .authority = Pem(PEM_write_bio_X509, authority.get()),
      .certificate = Pem(PEM_write_bio_X509, certificate.get()),
      .key = Pem(PEM_write_bio_PrivateKey, key.get(), nullptr, nullptr, 0, nullptr, nullptr)};
}

bool IsCertificateFor(const std::string& certificate, const std::string& host) {
  const Certificate parsed = Parse(certificate);
  return parsed != nullptr && (IsAddress(host) ? X509_check_ip_asc(parsed.get(), host.c_str(), 0)
                                               : X509_check_host(parsed.get(), host.data(),
                                                                 host.size(), 0, nullptr)) == 1;
}

absl::Status CheckCertificate(const std::string& certificate) {
  const Certificate parsed = Parse(certificate);
  if (parsed == nullptr) return Invalid("not a PEM certificate");
  if (X509_cmp_current_time(X509_get0_notAfter(parsed.get())) < 0) return Invalid("it has expired");
  return absl::OkStatus();
}

absl::Status CheckKeyPair(const std::string& certificate, const std::string& key) {
  RETURN_IF_ERROR(CheckCertificate(certificate));
  std::string no_passphrase;  // Otherwise OpenSSL would ask for one on the terminal.
  const Key parsed(
      PEM_read_bio_PrivateKey(Reading(key).get(), nullptr, nullptr, no_passphrase.data()),
      EVP_PKEY_free);
  if (parsed != nullptr && X509_check_private_key(Parse(certificate).get(), parsed.get()) == 1) {
    return absl::OkStatus();
  }
  return Invalid("the key beside it is not its own, or not unencrypted PEM");
}

}  // namespace empower
