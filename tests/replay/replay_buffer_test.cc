#include "core/replay/replay_buffer.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <thread>

#include "core/run/schedule.h"
#include "lib/base/threads.h"
#include "tests/replay/numbered_steps.h"
#include "tests/support/testing.h"

namespace empower {
namespace {

constexpr absl::Time kStart = absl::UnixEpoch();
constexpr absl::Duration kNoWait = absl::ZeroDuration();
constexpr int64_t kUnpaced = 1'000'000'000;

// A stand-in for Ê that peaks at irregular places.
float Value(float id, float t) { return std::sin((7 * id) + (3 * t)); }

float MaxValue(uint64_t id, int64_t steps) {
  float maximum = -1;
  for (int64_t t = 0; t <= steps; ++t) {
    maximum = std::max(maximum, Value(static_cast<float>(id), static_cast<float>(t)));
  }
  return maximum;
}

// Offline there are episodes 1 and 2, of 5 and 3 steps.
class ReplayBufferTest : public testing::Test {
 protected:
  ReplayBufferTest() { Reopen(); }

  // As a new process would.
  void Reopen(const std::stop_token& stop = {}) {
    Dataset data{.observations = {.columns = 2}};
    for (const Chunk& chunk : {NumberedChunk(1, 0, 5), NumberedChunk(2, 0, 3)}) {
      data.observations.Append(chunk.observations);
      data.actions.Append(chunk.actions);
      data.actions.values.push_back(1);  // An episode's last action has no result.
      data.episode_ends.push_back(data.observations.rows());
    }
    buffer_.reset();
    data_id_ = data.Id();
    buffer_ = Must(ReplayBuffer::Open(settings_, scratch_ / "db", data, model_, kStart, stop));
    Sample(2);  // Opens the pacer's window.
  }

  Batch Sample(int64_t rows) {
    const BatchPlan plan{.rows = rows,
                         .online_rows = rows / 2,
                         .goal_columns = {0, 1},
                         .goal_discounts = {0.9},
                         .seed = ++batches_,
                         .max_env_steps = kUnpaced};
    return Must(buffer_->Sample(plan, kNoWait));
  }

  std::vector<uint64_t> Add(const Chunk& chunk, absl::Time now = kStart) {
    return Must(buffer_->Add({chunk}, now, kNoWait));
  }

  std::set<float> OnlineIds() {
    const Batch batch = Sample(2000);
    std::set<float> ids;
    for (int64_t row = batch.offline_rows; row < 2000; ++row)
      ids.insert(batch.fields.at("observations").values[2 * row]);
    return ids;
  }

  Scratch scratch_;
  ReplaySettings settings_;
  std::map<std::pair<float, float>, int> times_scored_;
  Scorer scorer_ = [this](const Matrix& states) {
    std::vector<float> values;
    for (int64_t row = 0; row < states.rows(); ++row) {
      values.push_back(Value(states.Row(row)[0], states.Row(row)[1]));
      ++times_scored_[{states.Row(row)[0], states.Row(row)[1]}];
    }
    return values;
  };
  std::unique_ptr<ReplayBuffer> buffer_;
  ScoringModel model_{.id = "model", .score = scorer_};
  std::string data_id_;
  uint64_t batches_ = 0;
};

struct NaiveEpisode {
  int64_t steps = 0;
  bool ended = false;
};

void ExpectAgreement(const Batch& batch, const std::map<uint64_t, NaiveEpisode>& episodes) {
  float mean = 0;
  for (int t = 0; t <= 5; ++t) mean += Value(1, static_cast<float>(t)) / 10;
  for (int t = 0; t <= 3; ++t) mean += Value(2, static_cast<float>(t)) / 10;
  for (int64_t row = 0; row < std::ssize(batch.fields.at("actions").values); ++row) {
    const auto id = static_cast<uint64_t>(batch.fields.at("observations").values[2 * row]);
    const float t = batch.fields.at("observations").values[(2 * row) + 1];
    const NaiveEpisode& episode = episodes.at(id);
    ASSERT_EQ(id <= 2, row < batch.offline_rows);
    ASSERT_EQ(batch.fields.at("actions").values[row], t / 1024);
    ASSERT_EQ(batch.fields.at("goals").values[2 * row], id);
    ASSERT_THAT(batch.fields.at("goals").values[(2 * row) + 1],
                AllOf(testing::Gt(t), testing::Le(episode.steps)));
    ASSERT_THAT(batch.fields.at("bonus_targets").values[row],
                testing::NanSensitiveFloatNear(
                    episode.ended ? MaxValue(id, episode.steps) - mean : std::nanf(""), 1e-5));
  }
}

TEST_F(ReplayBufferTest, AgreesWithANaiveModelThroughRepeatsAndRestarts) {
  std::map<uint64_t, NaiveEpisode> episodes = {{1, {.steps = 5, .ended = true}},
                                               {2, {.steps = 3, .ended = true}}};
  std::vector<Chunk> sent;
  int64_t steps = 0;
  Rng rng(0);
  for (int round = 0; round < 300; ++round) {
    const uint64_t id = 10 + (round / 10) + rng.Below(4);
    if (NaiveEpisode& episode = episodes[id]; !episode.ended) {
      const int64_t length = 1 + rng.Below(6);
      episode.ended = rng.Below(4) == 0;
      Add(sent.emplace_back(NumberedChunk(id, episode.steps, length,
                                          episode.ended ? Ending::kTerminated : Ending::kNone)));
      episode.steps += length;
      steps += length;
    }
    EXPECT_THAT(Add(rng.Pick(sent)), testing::IsEmpty());
    if (rng.Below(20) == 0) Reopen();
    Must(buffer_->ScoreNext(kNoWait));

    const Batch batch = Sample(64);
    ASSERT_EQ(batch.offline_rows, 32);
    ASSERT_EQ(buffer_->stats().env_steps, steps);
    ASSERT_NO_FATAL_FAILURE(ExpectAgreement(batch, episodes));
  }
  for (const auto& [state, times] : times_scored_) EXPECT_TRUE(state.first <= 2 || times == 1);
}

TEST_F(ReplayBufferTest, OfflineDataIsScoredOnceAndSampledBeforeAnyActorSends) {
  EXPECT_THAT(times_scored_,
              AllOf(testing::SizeIs(10), testing::Each(testing::Pair(testing::_, 1))));
  EXPECT_EQ(Sample(10).offline_rows, 10);
}

TEST_F(ReplayBufferTest, TheNewestObservationOfAnOpenEpisodeIsAGoal) {
  Add(NumberedChunk(10, 0, 1));
  EXPECT_THAT(std::vector(Sample(2).fields.at("goals").values),
              ElementsAre(testing::_, testing::_, 10, 1));
}

TEST_F(ReplayBufferTest, IntentsAndEndingsSurviveARestart) {
  Chunk chunk = NumberedChunk(10, 0, 1);
  chunk.intents = {7, 8};
  Add(chunk);
  EXPECT_THAT(Add(NumberedChunk(10, 1, 1)), ElementsAre(10)) << "it lacks intents";
  chunk = NumberedChunk(10, 1, 1, Ending::kTerminated);
  chunk.intents = {1, 2};
  Add(chunk);
  Reopen();
  const Batch batch = Must(buffer_->Sample(
      {.rows = 2, .online_rows = 1, .span = 2, .intent_size = 2, .max_env_steps = kUnpaced},
      kNoWait));
  EXPECT_THAT(batch.fields.at("intents").values,
              ElementsAre(testing::IsNan(), testing::IsNan(), 7, 8));
  EXPECT_THAT(batch.fields.at("terminated").values, ElementsAre(0, 1));
}

TEST_F(ReplayBufferTest, TheOldestEpisodesMakeRoomOnDiskToo) {
  settings_.capacity_bytes = 5000;
  Reopen();
  for (uint64_t id = 10; id < 1000; ++id) {
    Add(NumberedChunk(id, 0, 100, Ending::kTruncated));
    ASSERT_LE(buffer_->stats().bytes, 5000);
  }
  Reopen();
  EXPECT_THAT(OnlineIds(), ElementsAre(997, 998, 999));
  EXPECT_LT(fs::file_size(scratch_ / "db"), 100'000);  // 1.2 MB went through it.

  EXPECT_THAT(Add(NumberedChunk(10, 0, 100, Ending::kTruncated)), ElementsAre(10));
  EXPECT_EQ(buffer_->stats().env_steps, 99'000);
}

TEST_F(ReplayBufferTest, ADroppedEpisodeIsForgotten) {
  Add(NumberedChunk(10, 0, 5));
  Add(NumberedChunk(11, 0, 5));
  Add({.episode_id = 10, .ending = Ending::kDropped});
  EXPECT_EQ(buffer_->stats().dropped_episodes, 1);
  EXPECT_THAT(OnlineIds(), ElementsAre(11));
  Reopen();
  EXPECT_THAT(OnlineIds(), ElementsAre(11));
}

TEST_F(ReplayBufferTest, ASilentActorsEpisodeIsTruncatedAndScored) {
  Add(NumberedChunk(10, 0, 5));
  Add(NumberedChunk(11, 0, 5), kStart + absl::Seconds(50));
  Must(buffer_->CloseIdle(kStart + absl::Seconds(70)));
  Reopen();
  Must(buffer_->ScoreNext(kNoWait));
  EXPECT_EQ((times_scored_[{10, 5}]), 1);
  EXPECT_THAT(Add(NumberedChunk(10, 5, 5)), ElementsAre(10));
  EXPECT_THAT(Add(NumberedChunk(11, 5, 5)), testing::IsEmpty());
}

TEST_F(ReplayBufferTest, ReplaysOwnAbsenceIsNotHeldAgainstActors) {
  Add(NumberedChunk(10, 0, 5));
  buffer_->Wake(kStart + absl::Hours(1));
  Must(buffer_->CloseIdle(kStart + absl::Hours(1)));
  EXPECT_THAT(Add(NumberedChunk(10, 5, 5)), testing::IsEmpty());
}

TEST_F(ReplayBufferTest, AChunkAfterAGapIsNotStored) {
  Add(NumberedChunk(10, 0, 5));
  EXPECT_THAT(Add(NumberedChunk(10, 6, 5)), ElementsAre(10));
  EXPECT_THAT(Add(NumberedChunk(11, 5, 5)), ElementsAre(11));
  EXPECT_EQ(buffer_->stats().env_steps, 5);
}

TEST_F(ReplayBufferTest, ABadRequestIsRefusedWhole) {
  Chunk bad = NumberedChunk(11, 0, 5);
  bad.observations.pop_back();
  EXPECT_THAT(Outcome(buffer_->Add({NumberedChunk(10, 0, 5), bad}, kStart, kNoWait)),
              HasSubstr("chunks[1]: observations has 11 values"));
  bad.observations.push_back(std::nanf(""));
  EXPECT_THAT(Outcome(buffer_->Add({bad}, kStart, kNoWait)), HasSubstr("not finite"));
  EXPECT_EQ(buffer_->stats().env_steps, 0);
  EXPECT_THAT(Outcome(buffer_->Sample({.rows = 1, .goal_columns = {2}}, kNoWait)),
              HasSubstr("no column 2"));
}

TEST_F(ReplayBufferTest, AStoreHasOneProcessOneDatasetAndOneModel) {
  EXPECT_THAT(Outcome(Journal::Open(scratch_ / "db", data_id_, "model")),
              HasSubstr("another process"));
  buffer_.reset();
  EXPECT_THAT(Outcome(Journal::Open(scratch_ / "db", data_id_, "other")),
              HasSubstr("model model, not " + data_id_ + " and other"));
}

TEST_F(ReplayBufferTest, WithoutAModelNothingWaitsForScoresUntilThereIsOne) {
  const ScoringModel model = std::exchange(model_, {});
  buffer_.reset();
  fs::remove(scratch_ / "db");
  Reopen();
  Chunk chunk = NumberedChunk(10, 0, 5);
  chunk.ending = Ending::kTruncated;
  Add(chunk);
  Add(NumberedChunk(11, 0, 5));
  EXPECT_FALSE(Must(buffer_->ScoreNext(kNoWait)));
  const BatchPlan plan{.rows = 8, .online_rows = 4, .min_env_steps = 10};
  EXPECT_THAT(Must(buffer_->Sample(plan, kNoWait)).fields.at("bonus_targets").values,
              testing::Each(testing::IsNan()));
  model_ = model;
  Reopen();
  EXPECT_TRUE(Must(buffer_->ScoreNext(kNoWait)));
}

TEST_F(ReplayBufferTest, HeldWritesSurviveOnlyOnceCommitted) {
  Must(buffer_->CommitAndBegin());
  Add(NumberedChunk(10, 0, 5));
  Must(buffer_->CommitAndBegin());
  Add(NumberedChunk(10, 5, 5));
  Reopen();
  EXPECT_EQ(buffer_->stats().env_steps, 5);
}

TEST_F(ReplayBufferTest, ATimeoutSaysWhichSideIsBehind) {
  EXPECT_THAT(
      Outcome(buffer_->Sample({.rows = 1, .min_env_steps = 4, .max_env_steps = 4}, kNoWait)),
      HasSubstr("needs 4 steps, and actors have sent 0"));
  Add(NumberedChunk(10, 0, 5));
  EXPECT_THAT(Outcome(buffer_->Add({NumberedChunk(10, 5, 5)}, kStart, kNoWait)),
              StartsWith("UNAVAILABLE: the actors are ahead"));
}

TEST_F(ReplayBufferTest, RestoringCanBeCancelledAndLosesNothing) {
  Add(NumberedChunk(10, 0, 5));
  const std::stop_source source;
  source.request_stop();
  EXPECT_THAT([&] { Reopen(source.get_token()); },
              testing::ThrowsMessage<std::runtime_error>(StartsWith("CANCELLED")));
  Reopen();
  EXPECT_THAT(OnlineIds(), ElementsAre(10));
}

TEST_F(ReplayBufferTest, ThreadsWriteScoreEvictAndSampleAtOnce) {
  settings_.capacity_bytes = 20'000;
  Reopen();
  Must(ParallelFor(5, 5, [&](int64_t thread) -> absl::Status {
    for (uint64_t i = 0; i < 50; ++i) {
      if (thread == 0) {
        RETURN_IF_ERROR(buffer_->ScoreNext(absl::Milliseconds(1)).status());
        RETURN_IF_ERROR(buffer_->CloseIdle(kStart));
      } else if (thread == 1) {
        Sample(64);
      } else {  // The three writers send the same chunks.
        Must(buffer_->Add({NumberedChunk(10 + i, 0, 50, Ending::kTruncated)}, kStart,
                          absl::Minutes(1)));
      }
    }
    return absl::OkStatus();
  }));
  EXPECT_GT(buffer_->stats().evicted_episodes, 0);
  Reopen();
  EXPECT_EQ(buffer_->stats().env_steps, 50 * 50);
}

struct Pace {
  double updates_per_step;
  int64_t slack;
  int64_t request_steps;
  int64_t actors;
};

class PacingTest : public ReplayBufferTest, public testing::WithParamInterface<Pace> {};

TEST_P(PacingTest, KeepsTheRatioAndNeverDeadlocks) {
  const Pace pace = GetParam();
  const Schedule schedule({.env_steps = 600,
                           .offline_updates = 3,
                           .warmup_steps = 30,
                           .updates_per_step = pace.updates_per_step,
                           .slack_steps = pace.slack});
  Must(buffer_->Sample({.rows = 1}, kNoWait));
  std::atomic<uint64_t> next_id = 10;
  std::vector<std::jthread> actors(pace.actors);
  for (std::jthread& actor : actors) {
    actor = std::jthread([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        buffer_
            ->Add({NumberedChunk(next_id++, 0, pace.request_steps)}, kStart, absl::Milliseconds(20))
            .IgnoreError();
      }
    });
  }
  for (int64_t update = 1; update <= schedule.total_updates(); ++update) {
    Must(buffer_->Sample({.rows = 1,
                          .min_env_steps = schedule.StepsNeeded(update),
                          .max_env_steps = schedule.StepsAllowed(update)},
                         absl::Seconds(60)));
    const double paced =
        update <= 3
            ? 0
            : std::min(30 + (static_cast<double>(update - 3) / pace.updates_per_step), 600.0);
    const auto steps = static_cast<double>(buffer_->stats().env_steps);
    ASSERT_GT(steps, paced - 1);
    ASSERT_LT(steps, paced + static_cast<double>(pace.slack + pace.request_steps));
  }
}

INSTANTIATE_TEST_SUITE_P(Sweep, PacingTest,
                         testing::Values(Pace{0.01, 0, 1, 1}, Pace{0.5, 0, 200, 8},
                                         Pace{0.3, 400, 7, 3}, Pace{4, 5, 25, 32}));

}  // namespace
}  // namespace empower
