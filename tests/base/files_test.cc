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

}  // namespace
}  // namespace empower
