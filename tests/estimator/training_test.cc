#include "core/estimator/training.h"

#include <cmath>

#include "tests/support/testing.h"
#include "tests/support/toys.h"

namespace empower {
namespace {

// The parameter makes the settings of one kind of model.
using EstimatorTrainingTest = testing::TestWithParam<EstimatorSettings (*)(int64_t)>;
INSTANTIATE_TEST_SUITE_P(Models, EstimatorTrainingTest,
                         testing::Values(SmallEstimator, SmallGaussian),
                         [](const auto& test) { return test.param(0).model; });

TEST_P(EstimatorTrainingTest, LearnsThatTheMiddleOfARoomLeavesMoreOpenThanItsCorners) {
  const Model model = Must(TrainModel(RandomWalks(200, 50, 0), {.settings = GetParam()(6000)}, {}));
  const std::vector<float> values =
      Must(model.Empowerment({.columns = 2, .values = {0, 0, 1, 1, 1, -1, -1, 1, -1, -1}}));
  EXPECT_TRUE(model.info().verdict.control);
  EXPECT_GT(values[0], 0.3);
  EXPECT_GT(values[0], 1.2 * (values[1] + values[2] + values[3] + values[4]) / 4);

  const Matrix actions =
      Must(model.SkillActions({.columns = 2, .values = std::vector<float>(16)}, AllColumns(8)));
  EXPECT_LT(std::ranges::min(actions.values), -0.5);
  EXPECT_GT(std::ranges::max(actions.values), 0.5);
}

TEST_P(EstimatorTrainingTest, GivesAboutZeroWithoutControl) {
  TrainingJob job{.settings = GetParam()(6000)};
  job.settings.shuffle_actions = true;
  const ModelInfo info = Must(TrainModel(RandomWalks(200, 50, 0), job, {})).info();
  EXPECT_LT(info.mean_empowerment, 0.05);
  EXPECT_FALSE(info.verdict.control);
}

class EstimatorResumeTest : public testing::Test {
 protected:
  absl::StatusOr<Model> Train(const std::stop_token& stop = {}) const {
    return TrainModel(data_, job_, stop);
  }

  Scratch scratch_;
  Dataset data_ = RandomWalks(5, 20, 0);
  TrainingJob job_{.settings = SmallGaussian(30), .out = scratch_ / "model"};
};

TEST_F(EstimatorResumeTest, InterruptedAndExtendedTrainingEndsWithTheSameModel) {
  const std::string undisturbed = Must(TrainModel(data_, {.settings = job_.settings}, {})).id();
  const std::stop_source stop;
  stop.request_stop();
  job_.settings.updates = 10;
  EXPECT_THAT(Outcome(Train(stop.get_token())), StartsWith("CANCELLED"));
  EXPECT_FALSE(fs::exists(job_.out));
  EXPECT_TRUE(fs::exists(scratch_ / "model.partial"));
  EXPECT_NE(Must(Train()).id(), undisturbed);

  job_.settings.updates = 30;
  job_.settings.threads = 2;
  EXPECT_EQ(Must(Train()).id(), undisturbed);
  EXPECT_EQ(Must(Model::Load(job_.out)).id(), undisturbed);
  EXPECT_FALSE(fs::exists(scratch_ / "model.partial"));
}

TEST_F(EstimatorResumeTest, TheCellModelResumesExactlyOnceItsSkillsAreFitted) {
  job_.settings = SmallEstimator(1100);
  const std::string undisturbed = Must(TrainModel(data_, {.settings = job_.settings}, {})).id();
  const std::stop_source stop;
  job_.settings.updates = 900;
  job_.on_report = [&](const TrainingReport&) { stop.request_stop(); };
  EXPECT_THAT(Outcome(Train(stop.get_token())), StartsWith("CANCELLED"));
  EXPECT_TRUE(fs::exists(scratch_ / "model.partial"));
  EXPECT_NE(Must(Train()).id(), undisturbed);

  job_.settings.updates = 1100;
  job_.settings.threads = 2;
  EXPECT_EQ(Must(Train()).id(), undisturbed);
  data_.dead_ends = {19};
  EXPECT_THAT(Outcome(Train()), HasSubstr("dead ends was 0, now 1"));
}

TEST_F(EstimatorResumeTest, OtherWorkIsRefusedByNameUnlessOverwriting) {
  const std::string id = Must(Train()).id();
  job_.settings.updates = 20;
  EXPECT_THAT(Outcome(Train()), HasSubstr("already has 30 updates"));
  job_.settings.width = 16;
  data_ = RandomWalks(5, 20, 1);
  EXPECT_THAT(Outcome(Train()),
              AllOf(HasSubstr("estimator.width was 32, now 16"), HasSubstr("the dataset was")));
  EXPECT_EQ(Must(Model::Load(job_.out)).id(), id);

  job_.overwrite = true;
  const std::stop_source stop;
  stop.request_stop();
  EXPECT_THAT(Outcome(Train(stop.get_token())), StartsWith("CANCELLED"));
  EXPECT_EQ(Must(Model::Load(job_.out)).id(), id);
  job_.overwrite = false;  // An overwrite that has begun resumes like any training.
  EXPECT_NE(Must(Train()).id(), id);
}

TEST_F(EstimatorResumeTest, AFileThatIsNotAModelIsLeftAlone) {
  Must(WriteFile(job_.out, "my notes"));
  job_.overwrite = true;
  EXPECT_THAT(Outcome(Train()), HasSubstr("choose another --out"));
  EXPECT_EQ(Must(ReadFile(job_.out)), "my notes");
}

TEST_F(EstimatorResumeTest, ADivergedTrainingWritesNoModel) {
  data_.observations.values[0] = 1e30F;
  job_.settings.standardise = false;
  EXPECT_THAT(Outcome(Train()), HasSubstr("not finite"));
  EXPECT_FALSE(fs::exists(job_.out));
}

TEST_P(EstimatorTrainingTest, BadStatesAreRefusedByRow) {
  const Model model = Must(TrainModel(RandomWalks(5, 20, 0), {.settings = GetParam()(30)}, {}));
  EXPECT_THAT(Outcome(model.Empowerment({.columns = 3})), HasSubstr("3 values each"));
  for (const float bad : {std::nanf(""), HUGE_VALF, -HUGE_VALF}) {
    EXPECT_THAT(Outcome(model.Empowerment({.columns = 2, .values = {0, 0, 0, bad}})),
                StartsWith("INVALID_ARGUMENT: states[1]"))
        << bad;
    EXPECT_THAT(Outcome(model.SkillActions({.columns = 2, .values = {0, 0, 0, bad}}, {0, 1})),
                StartsWith("INVALID_ARGUMENT: states[1]"))
        << bad;
  }
}

}  // namespace
}  // namespace empower
