#include "lib/base/files.h"

#include "tests/support/testing.h"

namespace empower {
namespace {

TEST(FilesTest, FailedWriteKeepsTheOldFileAndLeavesNothingElse) {
  const Scratch scratch;
  const std::string path = scratch / "new/file";
  Must(WriteFile(path, "old"));
  const absl::Status status = PublishFile(path, [](const fs::path& aside) {
    Must(WriteFile(aside, "half"));
    return absl::ResourceExhaustedError("disk full");
  });
  EXPECT_THAT(Outcome(status), HasSubstr("disk full"));
  EXPECT_EQ(Must(ReadFile(path)), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch / "new"), {}), 1);
}

TEST(FilesTest, AnOutputHasOneWriterAtATime) {
  const Scratch scratch;
  {
    const OutputLock lock = Must(OutputLock::Take(scratch / "out"));
    EXPECT_THAT(Outcome(OutputLock::Take(scratch / "out")), HasSubstr("another process"));
  }
  EXPECT_TRUE(fs::is_empty(scratch / ""));
  EXPECT_EQ(Outcome(OutputLock::Take(scratch / "out")), "OK");
}

TEST(FilesTest, TheNextWriterRemovesWhatAKilledOneLeftAndNothingElse) {
  const Scratch scratch;
  for (const char* name : {"out.12.tmp", "out.12.tmp.Ab3x", "out.npz.12.tmp", "out.tmp"})
    Must(WriteFile(scratch / name, ""));
  Must(OutputLock::Take(scratch / "out"));
  EXPECT_THAT(std::vector<fs::path>(fs::directory_iterator(scratch / ""), {}),
              testing::UnorderedElementsAre(scratch / "out.npz.12.tmp", scratch / "out.tmp"));
}

TEST(FilesTest, AnEndlessFileIsRefused) {
  EXPECT_THAT(Outcome(ReadFile("/dev/zero", 100'000)), HasSubstr("over the limit of 100000"));
}

}  // namespace
}  // namespace empower
