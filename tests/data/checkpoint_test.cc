#include "lib/data/checkpoint.h"

#include "tests/support/testing.h"

namespace empower {
namespace {

class CheckpointTest : public testing::Test {
 protected:
  void Save(float number) {
    Must(checkpoint_.Save({.arrays = {{"n", {.shape = {1}, .values = {number}}}}}));
  }
  float Load() { return Must(checkpoint_.Load()).arrays.at("n").values[0]; }

  Scratch scratch_;
  Checkpoint checkpoint_{scratch_ / "c", {.name = "test", .version = 1}};
};

TEST_F(CheckpointTest, ANewestFileTornAtAnyLengthFallsBackToThePrevious) {
  Save(1);
  for (size_t length = 0; length < fs::file_size(checkpoint_.path()); length += 7) {
    Save(2);
    ASSERT_EQ(Load(), 2);
    fs::resize_file(checkpoint_.path(), length);
    ASSERT_EQ(Load(), 1) << length;
    ASSERT_EQ(fs::file_size(scratch_ / "c.damaged"), length);
  }
}

TEST_F(CheckpointTest, ADeathBetweenItsRenamesLosesNothing) {
  Save(1);
  fs::rename(checkpoint_.path(), scratch_ / "c.previous");
  EXPECT_TRUE(checkpoint_.Exists());
  EXPECT_EQ(Load(), 1);
}

TEST_F(CheckpointTest, WithNothingWholeItNamesTheDamageAndChangesNothing) {
  Save(1);
  fs::resize_file(checkpoint_.path(), 20);
  EXPECT_THAT(Outcome(checkpoint_.Load()), HasSubstr("/c: the file is damaged"));
  EXPECT_EQ(fs::file_size(checkpoint_.path()), 20);
}

}  // namespace
}  // namespace empower
