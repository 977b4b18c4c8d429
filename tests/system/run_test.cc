#include <csignal>

#include "empower/v1/learner.grpc.pb.h"
#include "services/rpc/client.h"
#include "tests/system/product.h"

namespace empower {
namespace {

class RunTest : public ProductTest {
 protected:
  RunTest() { MakeDataAndModel(); }

  static std::string Command(const std::string& more) {
    return "run --env pointmaze-medium --data @/data.npz --model @/model.safetensors"
           " --config @/tiny.yaml --out @/run " +
           more;
  }

  // Starts a run that would take hours, and returns once its learner is well under way.
  std::unique_ptr<Process> StartLongRun() {
    std::unique_ptr<Process> run = Start(Command("--steps 1e8 --actors 2"));
    Await("the services", [&] { return fs::exists(scratch_ / "run/services.json"); });
    const Json services = Must(ReadJson(scratch_ / "run/services.json"));
    const Peer<v1::LearnerService> learner(
        "learner", services.at(2).at("labels").at("grpc"),
        Must(Credentials::Load(scratch_ / "run/.secrets", kRunToken)));
    Await("updates", [&] {
      return Must(
                 learner.Call(&v1::LearnerService::Stub::GetProgress, v1::GetProgressRequest(), {}))
                 .updates() >= 100;
    });
    return run;
  }
};

TEST_F(RunTest, TheAgentLearnsTheMaze) {
  Succeed("collect --env pointmaze-medium --episodes 200 --out @/data.npz --overwrite");
  const Json summary =
      JsonOf(Command("--steps 8000 --actors 2 --set run.offline_updates=5000 run.warmup_steps=4000 "
                     "run.updates_per_step=0.1"
                     " run.final_episodes=50 learner.width=64 learner.batch_size=256"
                     " learner.learning_rate=2e-3"));
  EXPECT_EQ(summary.at("env_steps"), 8000);
  EXPECT_GE(summary.at("success"), 0.4);
  const Json evaluation = JsonOf("eval --run @/run --episodes 60 --out @/paths.png");
  EXPECT_NEAR(evaluation.at("success").get<double>(), summary.at("success").get<double>(), 0.3);
  EXPECT_EQ(evaluation.at("episodes"), 60);
}

TEST_F(RunTest, EveryServiceExportsMetricsAndCtrlCLeavesNoProcess) {
  const std::unique_ptr<Process> run = StartLongRun();
  const Json services = Must(ReadJson(scratch_ / "run/services.json"));
  ASSERT_EQ(services.size(), 5);
  for (int i = 0; const char* series :
                  {"estimator_states_total", "replay_env_steps_total", "learner_updates_total"}) {
    Await(series, [&] {
      return testing::Value(Scrape(services.at(i).at("targets").at(0)),
                            testing::ContainsRegex(absl::StrCat("\nempower_", series, " [1-9]")));
    });
    ++i;
  }
  EXPECT_THAT(Scrape(services.at(3).at("targets").at(0)),
              HasSubstr("empower_actor_env_steps_total"));
  EXPECT_THAT(Fail(Command("--steps 1e8")), HasSubstr("another process"));

  EXPECT_EQ(ProcessesLeft(), 6);
  run->Signal(SIGINT);
  EXPECT_EQ(run->Wait(absl::Minutes(1)), 130);
  EXPECT_EQ(ProcessesLeft(), 0);
  EXPECT_TRUE(fs::exists(scratch_ / "run/checkpoint.safetensors"));
}

TEST_F(RunTest, ARunExtendsButDoesNotChangeUnasked) {
  const Json first = JsonOf(Command("--steps 1000"));
  const std::string curve = Must(ReadFile(scratch_ / "run/metrics.csv"));
  EXPECT_THAT(Fail(Command("--steps 1000 --seed 3 --set learner.width=8")),
              AllOf(HasSubstr("--seed was 0, now 3"), HasSubstr("learner.width was 32, now 8")));
  EXPECT_THAT(Fail(Command("--steps 600")), HasSubstr("already at 1000 steps"));
  EXPECT_EQ(JsonOf(Command("--steps 1000")), first);

  EXPECT_EQ(JsonOf(Command("--steps 2000 --actors 3")).at("env_steps"), 2000);
  EXPECT_THAT(Must(ReadFile(scratch_ / "run/metrics.csv")), StartsWith(curve));
  EXPECT_EQ(JsonOf(Command("--steps 600 --seed 3 --overwrite")).at("env_steps"), 600);
}

TEST_F(RunTest, AFailingServiceEndsTheRunWithItsCause) {
  Must(WriteFile(scratch_ / "run/replay.sqlite", std::string(4096, 'x')));
  EXPECT_THAT(Fail(Command("--steps 1000")),
              AllOf(HasSubstr("error: replay: "), HasSubstr("not a database")));
  EXPECT_EQ(ProcessesLeft(), 0);
}

TEST_F(RunTest, ThePaperPresetRunsThroughTheSameServices) {
  const Json summary = JsonOf(
      "run --env pointmaze-medium --data @/data.npz --out @/paper --preset paper --steps 6"
      " --set estimator.updates=2 estimator.skills=4 estimator.width=32 run.evaluations=1"
      " run.final_episodes=1");
  EXPECT_EQ(summary.at("updates"), 3);
}

}  // namespace
}  // namespace empower
