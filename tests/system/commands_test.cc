#include "core/estimator/model.h"
#include "lib/logs/load.h"
#include "lib/logs/npy.h"
#include "tests/system/product.h"

namespace empower {
namespace {

using CommandsTest = ProductTest;

TEST_F(CommandsTest, TheDemoLeavesEveryResult) {
  const std::string demo =
      "demo --env pointmaze-medium --episodes 5 --steps 1000 --config @/tiny.yaml --out @/demo";
  const Json summary = JsonOf(demo);
  EXPECT_EQ(summary.at("env_steps"), 1000);
  EXPECT_EQ(summary.at("updates"), 10 + (800 / 4));
  EXPECT_EQ(summary, Must(ReadJson(scratch_ / "demo/summary.json")));
  EXPECT_THAT(Must(ReadFile(scratch_ / "demo/metrics.csv")),
              AllOf(StartsWith("env_steps,updates,seconds,success,"), HasSubstr("\n1000,210,")));
  scratch_.Python(R"(
import base64, re
html = open('demo/report.html').read()
pictures = [base64.b64decode(p) for p in re.findall('data:image/png;base64,([^"]*)', html)]
assert len(pictures) == html.count('src=') == 4 and all(p[1:4] == b'PNG' for p in pictures)
assert open('demo/map.png', 'rb').read() in pictures
)");
  EXPECT_EQ(ProcessesLeft(), 0);
  EXPECT_THAT(Fail(demo + " --set estimator.updates=60"), HasSubstr("updates was 50, now 60"));
  EXPECT_EQ(JsonOf(demo), summary);
}

TEST_F(CommandsTest, ScorePrintsWhatTheModelComputes) {
  MakeDataAndModel();
  const Matrix states = Must(LoadDataset({scratch_ / "data.npz"})).observations;
  const Model model = Must(Model::Load(scratch_ / "model.safetensors"));
  Must(
      WriteFile(scratch_ / "expected.npy", EncodeNpy({.values = Must(model.Empowerment(states))})));
  scratch_.Python(R"(
o = np.load('data.npz')['observations']
np.save('states.npy', o.astype('f8')); np.save('one.npy', o[0]); np.save('wide.npy', np.zeros((4, 3)))
)");
  const std::string score = "score --model @/model.safetensors --states @/";
  const std::string csv = Succeed(score + "states.npy");
  EXPECT_THAT(csv, AllOf(StartsWith("empowerment\n"), StartsWith(Succeed(score + "one.npy"))));
  EXPECT_TRUE(Succeed(score + "data.npz") == csv);
  Must(WriteFile(scratch_ / "scores.csv", csv));
  scratch_.Python(
      "assert abs(np.loadtxt('scores.csv', skiprows=1) - np.load('expected.npy')[:, 0]).max() < "
      "1e-5");
  EXPECT_THAT(Fail(score + "wide.npy"), HasSubstr("3 values each; this model takes 2"));
}

TEST_F(CommandsTest, MapAndCheckDrawAndMeasure) {
  MakeDataAndModel();
  const Json map = JsonOf("map --model @/model.safetensors --data @/data.npz --out @/map.png");
  EXPECT_TRUE(map.contains("mean") && map.contains("junctions") && map.contains("corners"));
  const Json check = JsonOf("check --model @/model.safetensors --out @/skills.png");
  ASSERT_EQ(check.at("cells").size(), 26);
  double bias = 0;
  for (const Json& cell : check.at("cells")) {
    bias += (cell.at("empowerment").get<double>() - cell.at("measured").get<double>()) / 26;
  }
  EXPECT_NEAR(check.at("bias").get<double>(), bias, 1e-9);
  for (const char* name : {"map.png", "skills.png"}) {
    EXPECT_THAT(Must(ReadFile(scratch_ / name)).substr(1, 3), "PNG");
  }
}

TEST_F(CommandsTest, CollectKeepsAnotherResultUnlessToldToOverwrite) {
  const std::string collect =
      "collect --env pointmaze-large --kind stitch --episodes 3 --out @/d.npz";
  const Json first = JsonOf(collect);
  EXPECT_EQ(first.at("rows"), 3 * 201);
  const auto written = fs::last_write_time(scratch_ / "d.npz");
  EXPECT_EQ(JsonOf(collect), first);
  EXPECT_THAT(Fail(collect + " --seed 5"), HasSubstr("--seed was 0, now 5"));
  EXPECT_TRUE(fs::last_write_time(scratch_ / "d.npz") == written);
  Succeed(collect + " --seed 5 --overwrite");
}

TEST_F(CommandsTest, MistakesAreNamed) {
  MakeDataAndModel();
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"trian", "did you mean 'train'?"},
      {"train --data @/none.npz --out @/m", "none.npz"},
      {"train --data @/data.npz --out @/m --steps 0", "--steps is '0'"},
      {"train --data @/data.npz --out @/m --set estimator.skils=3", "'estimator.skills'?"},
      {"train --data @/data.npz --out @/m --env antmaze-medium", "antmaze-medium has 29 and 8"},
      {"train --data @/data.npz --out @/m --env pointmaze-large", "is not from pointmaze-large"},
      {"train --data @/data.npz --out @/data.npz", "--data and --out are both"},
      {"check --model @/model.safetensors --env pointmaze-giant", "trained for pointmaze-medium"},
      {"score --model @/data.npz --states @/none.npy", "not a safetensors file"},
      {"map --model @/model.safetensors --data @/data.npz --out @/map.npz", "end in .png"},
      {"eval --run @/none", "policy.safetensors"},
      {"serve estimator --model @/model.safetensors --listen 50051", "is not HOST:PORT"},
  };
  for (const auto& [command, message] : cases) EXPECT_THAT(Fail(command), HasSubstr(message));
}

}  // namespace
}  // namespace empower
