#include "lib/data/dataset.h"

#include "lib/data/moments.h"
#include "lib/logs/load.h"
#include "lib/logs/npy.h"
#include "lib/logs/npz.h"
#include "lib/logs/states.h"
#include "tests/support/testing.h"
#include "tests/support/toys.h"

namespace empower {
namespace {

// Two episodes of 4 and 2 rows.
constexpr const char* kArrays = R"(
o = np.arange(18, dtype='f4').reshape(6, 3)
a = (np.arange(12, dtype='f4').reshape(6, 2) - 6) / 8
t = np.array([0, 0, 0, 1, 0, 1], bool)
def save(writer=np.savez_compressed, **changes):
    arrays = dict(observations=o, actions=a, terminals=t) | changes
    writer('d.npz', **{k: v for k, v in arrays.items() if v is not None})
)";

absl::StatusOr<Dataset> LoadAfter(const std::string& python) {
  const Scratch scratch;
  scratch.Python(kArrays + python);
  return LoadDataset({scratch / "d.npz"});
}

TEST(DatasetTest, ReadsWhatNumpyWrites) {
  const Dataset data = Must(LoadAfter("save()"));
  EXPECT_THAT(data.observations.Row(5), ElementsAre(15, 16, 17));
  EXPECT_THAT(data.actions.Row(1), ElementsAre(-0.5, -0.375));
  EXPECT_THAT(data.episode_ends, ElementsAre(4, 6));
  EXPECT_THAT(data.TransitionRows(), ElementsAre(0, 1, 2, 4));
}

TEST(DatasetTest, BrokenFileNamesTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"save(actions=a[:5])", "d.npz: terminals has 6 rows, but the actions have 5"},
      {"o[4, 1] = np.nan; save()", "d.npz: observations: row 4, column 1 is nan"},
      {"save(actions=None)", "no array 'actions'; it has: observations, terminals"},
      {"save(terminals=np.arange(6))", "terminals: row 2 is 2"},
      {"save(terminals=np.ones(6), timeouts=np.ones(6))", "no transitions"},
      {"save(observations=o.astype(object))", "not plain numbers"},
      {"save(observations=o.reshape(6, 3, 1))", "the shape is (6, 3, 1)"},
      {"open('d.npz', 'w').write('x,y')", "as an .npz archive"},
      {"save(np.savez); b = open('d.npz', 'rb').read()\n"
       "open('d.npz', 'wb').write(b.replace(o[5].tobytes(), o[4].tobytes()))",
       "damaged"},
  };
  for (const auto& [python, message] : cases) {
    EXPECT_THAT(Outcome(LoadAfter(python)), HasSubstr(message));
  }
}

TEST(DatasetTest, NumpyReadsWhatIsWritten) {
  const Scratch scratch;
  Dataset data = RandomWalks(2, 3, 0);
  data.ReplaceUnusedActions();
  data.qpos = data.actions;
  Must(SaveDataset(data, scratch / "d.npz", "a comment"));
  scratch.Python(R"(
d = np.load('d.npz')
assert sorted(d) == ['actions', 'observations', 'qpos', 'terminals']
assert d['observations'].dtype == 'f4' and d['observations'].shape == (6, 2)
assert d['terminals'].dtype == bool and d['terminals'].tolist() == [0, 0, 1, 0, 0, 1]
assert (d['qpos'] == d['actions']).all()
np.savez('again.npz', **d)
)");
  EXPECT_EQ(Must(LoadDataset({scratch / "again.npz"})).Id(), data.Id());
}

TEST(DatasetTest, StatesAreReadInBlocks) {
  const Scratch scratch;
  scratch.Python("np.save('s.npy', np.arange(10.).reshape(5, 2))");
  const StateStream read = Must(OpenStates({scratch / "s.npy"}, {"", ""}));
  EXPECT_EQ(Must(read(4)).rows(), 4);
  EXPECT_THAT(Must(read(4)).values, ElementsAre(8, 9));
  EXPECT_EQ(Must(read(4)).rows(), 0);
}

TEST(DatasetTest, AnOversizedHeaderIsRefusedBeforeAllocating) {
  const Scratch scratch;
  Must(WriteFile(scratch / "s.npy", NpyHeader("<f4", {int64_t{1} << 50, 29})));
  EXPECT_THAT(Outcome(OpenStates({scratch / "s.npy"}, {""})), HasSubstr("rows, but there are 0"));
}

TEST(MomentsTest, SurviveALargeOffsetAndSeeConstantColumns) {
  const Moments moments = Moments::Of({.columns = 2, .values = {1e6F - 1, 0.1F, 1e6F + 1, 0.1F}});
  EXPECT_THAT(moments.mean, ElementsAre(1e6F, 0.1F));
  EXPECT_THAT(moments.deviation, ElementsAre(1, 0));
}

}  // namespace
}  // namespace empower
