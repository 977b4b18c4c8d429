#include "services/rpc/secrets.h"

#include "services/rpc/certificates.h"
#include "tests/support/testing.h"

namespace empower {
namespace {

TEST(SecretsTest, AreKeptWhenAskedForAgainAndPrivate) {
  const Scratch scratch;
  const fs::path folder = scratch / "s";
  Must(CreateSecrets(folder, {"lab.example", "192.0.2.7"}, false));
  const Credentials first = Must(Credentials::Load(folder, kQueryToken));
  Must(CreateSecrets(folder, {"lab.example"}, false));
  EXPECT_EQ(Must(Credentials::Load(folder, kQueryToken)).token, first.token);
  EXPECT_EQ(Must(Credentials::Load(folder, kQueryToken)).authority, first.authority);
  EXPECT_NE(Must(ReadToken(folder / kRunToken)), first.token);
  for (const fs::path& path : {folder, folder / kPrivateKey, folder / kRunToken}) {
    EXPECT_EQ(fs::status(path).permissions() & ~fs::perms::owner_all, fs::perms::none) << path;
  }

  EXPECT_THAT(Outcome(CreateSecrets(folder, {"other.example"}, false)),
              HasSubstr("is not for other.example"));
  Must(CreateSecrets(folder, {"other.example"}, true));
  EXPECT_NE(Must(ReadToken(folder / kQueryToken)), first.token);
}

TEST(SecretsTest, ATokenIsReadAsEditorsSaveItUnlessItIsWeak) {
  const Scratch scratch;
  Must(WriteFile(scratch / "t",
                 "\xEF\xBB\xBF"
                 "0123456789abcdef\r\n"));
  EXPECT_EQ(Must(ReadToken(scratch / "t")), "0123456789abcdef");
  for (const char* text : {"", "short", "0123456789abcdef\nx: y"}) {
    Must(WriteFile(scratch / "t", text));
    EXPECT_THAT(Outcome(ReadToken(scratch / "t")), HasSubstr("at least 16"));
  }
}

TEST(CertificatesTest, AHostStaysAHostAndAKeyMustMatch) {
  EXPECT_THAT(Outcome(IssueCertificate({"a,DNS:*.com"})), HasSubstr("not a host name"));
  const TlsFiles files = Must(IssueCertificate({"a"}));
  EXPECT_EQ(Outcome(CheckKeyPair(files.certificate, files.key)), "OK");
  EXPECT_THAT(Outcome(CheckKeyPair(files.certificate, Must(IssueCertificate({"a"})).key)),
              HasSubstr("not its own"));
  EXPECT_THAT(Outcome(CheckKeyPair("", files.key)), HasSubstr("not a PEM"));
}

}  // namespace
}  // namespace empower
