#include "lib/base/settings.h"

#include "app/settings.h"
#include "tests/support/testing.h"

namespace empower {
namespace {

absl::StatusOr<Settings> FromYaml(const std::string& yaml) {
  const Scratch scratch;
  Must(WriteFile(scratch / "a.yaml", yaml));
  return SettingsSource{.config = scratch / "a.yaml"}.Resolve();
}

absl::StatusOr<Settings> FromAssignment(const std::string& assignment) {
  return SettingsSource{.assignments = {assignment}}.Resolve();
}

TEST(SettingsTest, PrintedYamlReadsBackExactly) {
  Settings settings = Must(SettingsSource{.preset = "paper"}.Resolve());
  settings.learner.learning_rate = 1.0 / 3;
  const Settings again = Must(FromYaml(settings.ToYaml()));
  EXPECT_EQ(ValuesOf(again), ValuesOf(settings));
  EXPECT_EQ(again.learner.learning_rate, 1.0 / 3);
}

TEST(SettingsTest, PaperPresetHasThePublishedSizes) {
  const Settings paper = Must(SettingsSource{.preset = "paper"}.Resolve());
  EXPECT_EQ(paper.estimator.embedding_size, 256);
  EXPECT_EQ(paper.estimator.cloning_weight, 0.001);
  EXPECT_EQ(paper.learner.of<Crl>().critic_loss, "binary");
  EXPECT_EQ(paper.learner.of<Crl>().anchor_weight, 0);
  EXPECT_EQ(paper.run.env_steps, 1'000'000);
}

TEST(SettingsTest, SetOverridesConfigWhichOverridesPreset) {
  const Scratch scratch;
  Must(WriteFile(scratch / "a.yaml", "estimator: {width: 7, depth: 5}"));
  const SettingsSource flags{
      .preset = "paper", .config = scratch / "a.yaml", .assignments = {"estimator.depth = 2"}};
  const EstimatorSettings settings = Must(flags.Resolve()).estimator;
  EXPECT_EQ(settings.batch_size, 1024);
  EXPECT_EQ(settings.width, 7);
  EXPECT_EQ(settings.depth, 2);
}

TEST(SettingsTest, ReadsFilesAsPeopleSaveThem) {
  for (const char* yaml : {"estimator:\n  updates: 1000\n", "estimator.updates: 1e3",
                           "\xEF\xBB\xBF# note\r\nestimator:\r\n  updates: \"1000\"\r\nrun:\r\n"}) {
    EXPECT_EQ(Must(FromYaml(yaml)).estimator.updates, 1000) << yaml;
  }
}

TEST(SettingsTest, UnknownKeySuggestsTheNearest) {
  EXPECT_THAT(Outcome(FromAssignment("estimator.skils=3")), HasSubstr("'estimator.skills'?"));
  EXPECT_THAT(Outcome(FromAssignment("bonus_weight=3")), HasSubstr("'learner.bonus_weight'?"));
}

TEST(SettingsTest, BadValueNamesTheKeyAndWhatIsAllowed) {
  for (const char* value : {"1", "2.5", "nan", "many", ""}) {
    EXPECT_THAT(Outcome(FromAssignment(absl::StrCat("estimator.skills=", value))),
                AllOf(HasSubstr("estimator.skills"), HasSubstr("whole number from 2 to 256")));
  }
  EXPECT_THAT(Outcome(FromAssignment("learner.goal=xy")), HasSubstr("position or state"));
}

TEST(SettingsTest, AmbiguousOrBrokenFileNamesTheLine) {
  EXPECT_THAT(Outcome(FromYaml("run: {threads: 1}\nrun.threads: 2")),
              HasSubstr("line 2: run.threads is given twice"));
  EXPECT_THAT(Outcome(FromYaml("run:\n  threads:")), HasSubstr("line 2: run.threads needs"));
  EXPECT_THAT(Outcome(FromYaml("run: [")), HasSubstr("a.yaml: line 1"));
}

TEST(SettingsTest, AnUnlistedSettingTakesEffectAndIsPassedOnOnlyIfItDiffers) {
  EXPECT_THAT(Settings().ToYaml(), testing::Not(HasSubstr("position_gain")));
  const Settings stored = Must(FromYaml("learner.position_gain: 5"));
  EXPECT_EQ(Must(FromYaml(stored.ToYaml())).learner.position_gain, 5);
  EXPECT_EQ(stored.learner.Identity().at("learner.position_gain"), "5");
}

TEST(SettingsTest, ARunIsIdentifiedByWhatAffectsItsOwnLearning) {
  using testing::Contains;
  using testing::Key;
  EXPECT_THAT(LearningValuesOf(RunSettings()),
              AllOf(Contains(Key("run.warmup_steps")), Not(Contains(Key("run.threads")))));
  EXPECT_THAT(LearnerSettings{.method = "rnd"}.Identity(),
              AllOf(Contains(Key("rnd.weight")), Contains(Key("learner.anchor_weight")),
                    Not(Contains(Key("supe.width")))));
}

TEST(OptionalSettingTest, AutoRoundTripsAndABadValueChangesNothing) {
  std::optional<double> weight = 3;
  SettingsTable table;
  table.Add("a.weight", weight, {0, 10}, "");
  EXPECT_THAT(Outcome(table.Assign("a.weight=11")), HasSubstr("auto or a number from 0 to 10"));
  EXPECT_EQ(weight, 3);
  Must(table.Assign("a.weight=auto"));
  const std::string yaml = table.ToYaml();
  Must(table.Assign("a.weight=0"));
  EXPECT_EQ(weight, 0);
  Must(table.ApplyYaml(yaml));
  EXPECT_EQ(weight, std::nullopt);
}

}  // namespace
}  // namespace empower
