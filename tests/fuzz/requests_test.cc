#include <absl/time/clock.h>
#include <google/protobuf/text_format.h>

#include <set>

#include "proto/bounded_codec.h"
#include "services/estimator/handler.h"
#include "services/replay/handler.h"
#include "services/rpc/messages.h"
#include "services/rpc/status.h"
#include "tests/fuzz/mutations.h"
#include "tests/support/testing.h"
#include "tests/support/toys.h"

namespace empower {
namespace {

class FuzzRequestsTest : public testing::Test {
 protected:
  // Mutates a good request by field and by byte. Each must be answered, or refused as invalid.
  template <typename Request>
  void Fuzz(const std::string& text, const std::function<absl::Status(const Request&)>& answer) {
    Request seed;
    ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &seed));
    Must(answer(seed));
    std::set<absl::StatusCode> codes;
    for (int64_t round = 0; round < FuzzRounds(600); ++round) {
      Request request = seed;
      for (int64_t edits = rng_.Below(4); edits > 0; --edits) Mutate(request, rng_);
      if (round % 4 == 0) {
        const std::string bytes = Mutated(request.SerializeAsString(), rng_);
        if (!ParseBounded(bytes, request).ok()) continue;
      }
      ASSERT_NO_THROW(codes.insert(answer(request).code())) << request.DebugString();
    }
    EXPECT_THAT(codes, ElementsAre(absl::StatusCode::kOk, absl::StatusCode::kInvalidArgument));
  }

  template <typename Handler, typename Request, typename Response>
  void FuzzUnary(const std::string& text, Handler& handler,
                 grpc::Status (Handler::*method)(grpc::ServerContext*, const Request*, Response*)) {
    Fuzz<Request>(text, [&](const Request& request) {
      Response response;
      return FromGrpc((handler.*method)(&context_, &request, &response));
    });
  }

  Rng rng_{0};
  Metrics metrics_;
  grpc::ServerContext context_;
};

TEST_F(FuzzRequestsTest, Estimator) {
  Latest<Model> models;
  models.Set(Must(Model::Load(fs::path(EMPOWER_FIXTURES) / "v9/distilled.safetensors")));
  EstimatorHandler handler(models, {}, metrics_);
  for (const std::string states : {"states {values: [1, 2]} states {values: [3, 4]}",
                                   R"(packed_states {width: 2 values: "0000111122223333"})"}) {
    FuzzUnary(states, handler, &EstimatorHandler::Query);
    FuzzUnary(states + " skills: [0, 1]", handler, &EstimatorHandler::GetSkillActions);
    FuzzUnary(states + " steps: 2", handler, &EstimatorHandler::GetBestActions);
    FuzzUnary(states + " actions {values: [0, 1]} actions {values: [1, 0]}", handler,
              &EstimatorHandler::QueryAfterActions);
  }
}

TEST_F(FuzzRequestsTest, Replay) {
  const Scratch scratch;
  const std::shared_ptr<ReplayBuffer> buffer = Must(ReplayBuffer::Open(
      {.capacity_bytes = 3000}, scratch / "db", RandomWalks(2, 5, 0), {}, absl::Now(), {}));
  Must(buffer->Sample({.rows = 1, .max_env_steps = INT64_MAX}, absl::ZeroDuration()));
  ReplayHandler handler(metrics_);
  handler.Open(buffer);
  uint64_t episode = 0;
  Fuzz<v1::AddChunksRequest>(
      "chunks {observations: [0, 0, 1, 1] actions: [1, 1]}"
      "chunks {offset: 1 observations: [1, 1, 2, 2] actions: [1, 1] ending: 1}",
      [&](v1::AddChunksRequest request) {
        episode += rng_.Below(2);
        for (v1::Chunk& chunk : *request.mutable_chunks())
          chunk.set_episode_id(chunk.episode_id() + episode);
        v1::AddChunksResponse response;
        return FromGrpc(handler.AddChunks(&context_, &request, &response));
      });
  Fuzz<v1::SampleRequest>("rows: 4 online_rows: 2 goal_columns: [0, 1] goal_discounts: [0.9, 1]",
                          [&](v1::SampleRequest request) {
                            request.set_min_env_steps(std::min<int64_t>(request.min_env_steps(),
                                                                        1));  // Or it would wait.
                            v1::SampleResponse response;
                            return handler.SampleOnce(request, response);
                          });
}

TEST_F(FuzzRequestsTest, Learner) {
  Fuzz<v1::EvaluateRequest>(
      "episodes {steps: 3 goal: [1, 2] path: [0, 0, 1, 1]}",
      [&](const v1::EvaluateRequest& request) { return FromMessage(request, 1).status(); });
}

TEST(ParseBoundedTest, RefusesAFloodOfEmptyPartsButNotTheLargestQuery) {
  const std::vector<float> values(29);
  v1::QueryRequest request;
  for (int i = 0; i < 65'536; ++i)
    request.add_states()->mutable_values()->Add(values.begin(), values.end());
  v1::QueryRequest parsed;
  Must(ParseBounded(request.SerializeAsString(), parsed));
  EXPECT_EQ(parsed.states_size(), 65'536);
  for (const char tag : {'\x0a', '\x78'}) {  // An empty state, and an unknown number.
    std::string flood;
    for (int i = 0; i < 2'000'000; ++i) flood += {tag, 0};
    EXPECT_THAT(Outcome(ParseBounded(flood, parsed)), HasSubstr("parts"));
  }
}

}  // namespace
}  // namespace empower
