// The trainings, in each of the ways that they can be computed.

#include <ATen/record_function.h>

#include <sstream>

#include "core/estimator/gaussian/trainer.h"
#include "core/estimator/model.h"
#include "core/methods/agent.h"
#include "lib/base/random.h"
#include "lib/nn/operations.h"
#include "tests/support/tensors.h"
#include "tests/support/toys.h"

namespace empower {
namespace {

constexpr int64_t kRows = 300;  // Several blocks.

struct Training {
  std::function<void(int64_t, TrainingThreads&)> update;
  std::function<std::vector<double>()> losses;
};

Training Estimating(at::Device device, bool like_paper) {
  static const Dataset kData = RandomWalks(5, 40, 0);
  ModelInfo info{.settings = SmallGaussian(0),
                 .observation_size = 2,
                 .action_size = 2,
                 .position_columns = {1}};
  info.settings.batch_size = kRows;
  info.settings.embedding_size = 12;  // More than the skills, so the read-out reduces it.
  info.settings.behaviour_updates = 5;
  if (like_paper) info.settings.skill_spread = 0;
  const auto trainer = std::make_shared<GaussianTrainer>(info, kData, TensorRng(0, device));
  return {.update = std::bind_front(&GaussianTrainer::Update, trainer), .losses = [=] {
            const auto [value, policy, alpha] = trainer->LastLosses();
            return std::vector<double>{
                value, policy, alpha,
                trainer->estimate().Empowerment(at::zeros({1, 2})).item<double>()};
          }};
}

// "skills" is SUPE's pretraining. One batch has only offline rows, but for SUPE, which skips those.
Training Learning(const std::string& method, at::Device device, bool like_paper) {
  const int64_t skill_steps = method == "supe" || method == "skills" ? 2 : 0;
  const int64_t span = std::max<int64_t>(skill_steps, 1);
  const int64_t heads = like_paper ? 2 : 1;
  LearnerSettings settings{.method = skill_steps > 0 ? "supe" : method,
                           .width = 32,
                           .batch_size = kRows,
                           .learning_rate = 3e-3,
                           .bonus = {.weight = like_paper ? std::optional(10.0) : std::nullopt,
                                     .annealing = 1,
                                     .heads = heads,
                                     .width = 16}};
  Crl& crl = settings.of<Crl>();
  crl.embedding_size = 8;
  crl.critic_heads = heads;
  crl.critic_loss = like_paper ? "binary" : "softmax";
  crl.stitching = like_paper ? 0 : 0.5;
  settings.of<Rnd>().width = 16;
  Supe& supe = settings.of<Supe>();
  supe.skill_size = supe.skill_steps = 2;
  supe.encoder_width = supe.novelty_width = 8;
  supe.critics = 3;
  const PolicySpec spec{.observation_size = 3,
                        .action_size = 2,
                        .position_columns = {0, 2},
                        .goal_columns = {0, 2},
                        .position_octaves = 2,
                        .width = 32,
                        .depth = 2,
                        .skill_size = skill_steps,
                        .skill_steps = skill_steps};
  const std::shared_ptr<Agent> agent = settings.chosen().NewAgent(
      settings, {.policy = spec, .observations = {.mean = {0, 1, 2}, .deviation = {1, 2, 3}}},
      TensorRng(0, device));
  return {.update =
              [=](int64_t number, TrainingThreads& threads) {
                TensorRng rng(number);
                agent->Update(
                    {.fields = {{"observations", rng.Normal({kRows, 3})},
                                {"actions", rng.Uniform({kRows, 2})},
                                {"goals", rng.Normal({kRows, 4})},
                                {"bonus_targets", rng.Normal({kRows, 1}).sqrt()},
                                {"span_actions", rng.Uniform({kRows, 2 * span})},
                                {"span_observations", rng.Normal({kRows, 3 * span})},
                                {"span_steps", at::ones({kRows, 1})},
                                {"terminated", rng.Uniform({kRows, 1}).round()},
                                {"intents", rng.Uniform({kRows, 4})}},
                     .offline_rows = number == 1 && method != "supe" ? kRows : kRows / 2},
                    {.seed = DeriveSeed(0, number),
                     .progress = method == "skills" ? 0 : static_cast<double>(number + 1) / 20},
                    threads);
              },
          .losses =
              [=] {
                std::vector<double> means;
                for (const auto& [name, mean] : agent->TakeMeans()) means.push_back(mean);
                return means;
              }};
}

class DevicesTest : public testing::TestWithParam<std::tuple<std::string, bool>> {
 protected:
  static Training Start(at::Device device) {
    const auto& [what, like_paper] = GetParam();
    return what == "estimator" ? Estimating(device, like_paper)
                               : Learning(what, device, like_paper);
  }

  // The losses of each of ten updates, which is well past a graph's recording.
  static std::vector<double> Curve(at::Device device, int cores) {
    const Training training = Start(device);
    TrainingThreads threads(cores);
    std::vector<double> curve;
    for (int64_t update = 0; update < 10; ++update) {
      training.update(update, threads);
      curve.append_range(training.losses());
    }
    return curve;
  }
};

TEST_P(DevicesTest, AnyNumberOfCoresGivesTheSameBits) {
  EXPECT_EQ(Curve(at::kCPU, 0), Curve(at::kCPU, 1));
}

TEST_P(DevicesTest, TheFormsThatAGpuRunsAgreeWithTheKernels) {
  const std::vector<double> fused = Curve(at::kCPU, 1);
  const WithoutKernels no_kernels;
  EXPECT_THAT(Curve(at::kCPU, 1), testing::Pointwise(testing::DoubleNear(1e-3), fused));
}

TEST_P(DevicesTest, CudaAgreesWithTheCpu) {
  if (!at::hasCUDA()) GTEST_SKIP() << "no GPU";
  EXPECT_THAT(Curve(at::kCUDA, 1),
              testing::Pointwise(testing::DoubleNear(0.02), Curve(at::kCPU, 1)));
}

// The outermost LibTorch operations that `body` calls, with their shapes and constants.
std::vector<std::string> OperationsOf(const std::function<void()>& body) {
  static std::vector<std::string> operations;
  static int depth = 0;
  const auto enter = [](const at::RecordFunction& call) -> std::unique_ptr<at::ObserverContext> {
    if (!std::string_view(call.name()).starts_with("aten::") || depth++ > 0) return nullptr;
    std::ostringstream text;
    text << call.name();
    for (const c10::IValue& input : call.inputs()) {
      if (input.isTensor() && input.toTensor().defined()) text << ' ' << input.toTensor().sizes();
      if (input.isScalar()) text << ' ' << input;
    }
    operations.push_back(text.str());
    return nullptr;
  };
  const auto leave = [](const at::RecordFunction& call, at::ObserverContext*) {
    if (std::string_view(call.name()).starts_with("aten::")) --depth;
  };
  const auto handle =
      at::addThreadLocalCallback(at::RecordFunctionCallback(enter, leave).needsInputs(true));
  body();
  at::removeCallback(handle);
  return std::exchange(operations, {});
}

TEST_P(DevicesTest, AStepIsFitToBeACudaGraph) {
  const Training training = Start(at::kCPU);
  const WithoutKernels no_kernels;
  TrainingThreads threads(1);
  training.update(0, threads);
  const std::vector<std::string> second = OperationsOf([&] { training.update(1, threads); });
  const auto reads_back =
      testing::ContainsRegex("^aten::(item|_local_scalar|is_nonzero|nonzero|equal)");
  EXPECT_THAT(OperationsOf([&] { training.losses(); }), testing::Contains(reads_back));
  EXPECT_THAT(second, AllOf(testing::Contains(StartsWith("aten::_fused_adam_")),
                            Not(testing::Contains(reads_back))));
  EXPECT_EQ(OperationsOf([&] { training.update(2, threads); }), second);
}

INSTANTIATE_TEST_SUITE_P(Trainings, DevicesTest,
                         testing::Combine(testing::Values("estimator", "crl", "rnd", "skills",
                                                          "supe"),
                                          testing::Bool()));

TEST(CudaTest, QueriesAgreeWithTheCpu) {
  if (!at::hasCUDA()) GTEST_SKIP() << "no GPU";
  const fs::path path = fs::path(EMPOWER_FIXTURES) / "v1/model.safetensors";
  const Matrix states = RandomWalks(20, 100, 0).observations;
  EXPECT_THAT(Must(Must(Model::Load(path, "cuda")).Empowerment(states)),
              testing::Pointwise(testing::FloatNear(1e-4F),
                                 Must(Must(Model::Load(path, "cpu")).Empowerment(states))));
}

}  // namespace
}  // namespace empower
