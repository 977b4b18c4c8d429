#include "core/replay/journal.h"

#include "lib/base/digest.h"
#include "lib/base/random.h"
#include "tests/replay/numbered_steps.h"
#include "tests/support/testing.h"

namespace empower {
namespace {

// All that a store holds, as text.
absl::StatusOr<std::string> Contents(const fs::path& path) {
  ASSIGN_OR_RETURN(Journal journal, Journal::Open(path, "data", "model"));
  std::string text;
  RETURN_IF_ERROR(journal.Read([&](const Changes& changes) {
    for (const Chunk& chunk : changes.chunks) {
      absl::StrAppend(&text, chunk.episode_id, chunk.offset, BytesOf(chunk.observations),
                      BytesOf(chunk.actions));
    }
    for (const auto& [id, values] : changes.scores) absl::StrAppend(&text, id, BytesOf(values));
    absl::StrAppend(&text, changes.env_steps);
    return absl::OkStatus();
  }));
  return text;
}

TEST(JournalTest, AChangedValueIsNoticed) {
  const Scratch scratch;
  const Chunk chunk = NumberedChunk(7, 0, 100);
  Must(Must(Journal::Open(scratch / "db", "data", "model"))
           .Write({.chunks = {chunk}, .scores = {{7, {0.5F}}}, .env_steps = 100}));
  Must(Contents(scratch / "db"));
  std::string bytes = Must(ReadFile(scratch / "db"));
  bytes.at(bytes.find(BytesOf(chunk.actions)) + 40) ^= 1;
  Must(WriteFile(scratch / "db", bytes));
  EXPECT_THAT(Outcome(Contents(scratch / "db")),
              AllOf(StartsWith("DATA_LOSS"), HasSubstr("checksum in 'chunks'")));
}

// As LevelDB's tests do: a power cut may leave any prefix of the last write.
TEST(JournalTest, ALogCutAnywhereGivesTheStateAfterSomeWholeWrite) {
  const Scratch scratch;
  std::vector<std::pair<size_t, std::string>> states;  // The log's length, and what it then held.
  const auto recover = [&](size_t length) {
    Must(WriteFile(scratch / "copy", Must(ReadFile(scratch / "db"))));
    Must(WriteFile(scratch / "copy-wal", Must(ReadFile(scratch / "db-wal")).substr(0, length)));
    return Must(Contents(scratch / "copy"));
  };
  Journal journal = Must(Journal::Open(scratch / "db", "data", "model"));
  for (int64_t write = 0; write < 5; ++write) {
    Must(journal.Write({.chunks = {NumberedChunk(write, 0, 900)}, .env_steps = 900 * (write + 1)}));
    const size_t length = fs::file_size(scratch / "db-wal");
    states.emplace_back(length, recover(length));
    ASSERT_THAT(states.back().second, testing::EndsWith(absl::StrCat(900 * (write + 1))));
  }
  Rng rng(0);
  for (size_t i = 0; i + 1 < states.size(); ++i) {
    for (int cut = 0; cut < 5; ++cut) {
      ASSERT_EQ(recover(states[i].first + rng.Below(states[i + 1].first - states[i].first)),
                states[i].second);
    }
  }
}

TEST(JournalTest, TheDatasetIsScoredOnlyOnce) {
  const Scratch scratch;
  int computed = 0;
  for (int start = 0; start < 2; ++start) {
    const auto compute = [&] {
      ++computed;
      return std::vector<float>{1, 2};
    };
    EXPECT_THAT(Must(Must(Journal::Open(scratch / "db", "data", "model")).Scores(compute)),
                ElementsAre(1, 2));
  }
  EXPECT_EQ(computed, 1);
}

}  // namespace
}  // namespace empower
