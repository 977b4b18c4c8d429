#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <set>

#include "core/estimator/model.h"
#include "lib/agents/goal_policy.h"
#include "lib/base/digest.h"
#include "lib/logs/load.h"
#include "lib/logs/npy.h"
#include "tests/fuzz/mutations.h"
#include "tests/support/testing.h"

namespace empower {
namespace {

// Tries many mutations of `seed`. None may crash, throw or hang, and so that the mutations are
// known to get past the first check, some must be accepted and some refused.
void Fuzz(const std::string& seed, int64_t rounds,
          const std::function<absl::Status(const std::string&)>& parse) {
  Must(parse(seed));
  std::set<bool> outcomes;
  Rng rng(0);
  for (int64_t round = 0; round < FuzzRounds(rounds); ++round) {
    const std::string input = Mutated(seed, rng);
    ASSERT_NO_THROW(outcomes.insert(parse(input).ok())) << testing::PrintToString(input);
  }
  EXPECT_EQ(outcomes.size(), 2);
}

std::string Stored(const std::string& name) {
  return Must(ReadFile(fs::path(EMPOWER_FIXTURES) / "v1" / name));
}

absl::Status ReadNpy(const std::string& bytes) {
  const auto read = [&](int64_t offset, std::span<char> buffer) {
    if (offset + std::ssize(buffer) > std::ssize(bytes)) return Invalid("it ends early");
    bytes.copy(buffer.data(), buffer.size(), offset);
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const ArrayReader array, OpenNpy({.size = std::ssize(bytes), .read = read}, ""));
  array.ReadLabels().IgnoreError();
  ASSIGN_OR_RETURN(const Matrix values, array.ReadAll());
  EXPECT_LE(values.values.size(), bytes.size());
  return absl::OkStatus();
}

TEST(FuzzTest, Npy) {
  const std::string file = EncodeNpy({.columns = 3, .values = std::vector<float>(12, 1)});
  Fuzz(file, 2000, ReadNpy);
  // The header alone, with its length put right.
  Fuzz("{'descr': '<i2', 'fortran_order': True, 'shape': (4, 1), }", 2000,
       [&](const std::string& header) {
         const std::array lengths = {static_cast<uint16_t>(header.size())};
         return ReadNpy(
             absl::StrCat(file.substr(0, 8), BytesOf(lengths), header, std::string(9000, 1)));
       });
}

TEST(FuzzTest, Safetensors) {
  const FileFormat format{.name = "test", .version = 1};
  const TensorFile file{
      .arrays = {{"a", {.shape = {2, 1}, .values = {1, 2}}}, {"b", {.shape = {0}}}}};
  const std::string bytes = file.Encode(format);
  const auto decode = [&](const std::string& input) -> absl::Status {
    ASSIGN_OR_RETURN(const TensorFile read, TensorFile::Decode(input, format));
    EXPECT_EQ(read.Id(), file.Id());
    return absl::OkStatus();
  };
  Fuzz(bytes, 3000, decode);
  Fuzz(bytes.substr(8, bytes.size() - 16), 3000, [&](const std::string& header) {
    return decode(
        absl::StrCat(BytesOf(std::array{header.size()}), header, bytes.substr(bytes.size() - 8)));
  });
}

// A checksum stops damage but not a file that was made wrongly, so these have a right one.
TEST(FuzzTest, ModelMetadata) {
  const TensorFile stored = Must(TensorFile::Decode(Stored("model.safetensors"), kModelFormat));
  for (const char* key : {"info", "settings"}) {
    Fuzz(stored.metadata.at(key), 1000, [&](const std::string& text) -> absl::Status {
      TensorFile file = stored;
      file.metadata[key] = text;
      ASSIGN_OR_RETURN(const Model model, Model::FromFile(file, "cpu"));
      const Matrix state{.columns = 2, .values = {1, 2}};
      model.IsOutOfDistribution(state.values);
      RETURN_IF_ERROR(model.SkillActions(state, {0}).status());
      return model.Empowerment(state).status();
    });
  }
}

TEST(FuzzTest, PolicyMetadata) {
  TensorFile file = Must(TensorFile::Decode(Stored("policy.safetensors"), kPolicyFormat));
  Fuzz(std::string(file.metadata.at("spec")), 1000, [&](const std::string& text) -> absl::Status {
    if (!std::ranges::all_of(text, absl::ascii_isascii)) return Invalid("it cannot be encoded");
    file.metadata["spec"] = text;
    ASSIGN_OR_RETURN(const GoalPolicy policy, GoalPolicy::Decode(file.Encode(kPolicyFormat)));
    const Matrix state{.columns = 2, .values = {1, 2}};
    PolicyInput input{.observations = state, .goals = state, .steps = {0}};
    EXPECT_TRUE(std::isfinite(policy.Act(input).values.at(0)));
    return absl::OkStatus();
  });
}

TEST(FuzzTest, Settings) {
  for (const std::string seed :
       {"estimator:\n  skills: 8 # K\n  future: state\nestimator.polyak: 0.5\n",
        "{estimator: {width: 16, standardise: false}}"}) {
    Fuzz(seed, 1500, [](const std::string& text) -> absl::Status {
      EstimatorSettings settings;
      SettingsTable table;
      settings.Bind(table);
      table.Assign("estimator.skills=" + text).IgnoreError();
      RETURN_IF_ERROR(table.ApplyYaml(text));
      EXPECT_EQ(Outcome(SettingsFrom<EstimatorSettings>(table.Values())), "OK");
      return absl::OkStatus();
    });
  }
}

TEST(FuzzTest, Csv) {
  const Scratch scratch;
  Fuzz(
      "episode,step,x,\"y\",action_0,done\n1,0,0.5,1,0.25,0\n1,1,0.75,1,-0.5,0\n1,2,0.25,1,0.1,1\n"
      "2,0,3,1,0.3,0\n2,1,3.3,1,0.2,1\n",
      1000, [&](const std::string& text) {
        std::ofstream(scratch / "d.csv", std::ios::binary) << text;
        return LoadDataset({scratch / "d.csv"}, {}, {}).status();
      });
}

}  // namespace
}  // namespace empower
