#include "lib/data/tensor_file.h"

#include "tests/support/testing.h"

namespace empower {
namespace {

constexpr FileFormat kFormat{.name = "example", .version = 2};

TensorFile Example() {
  return {.arrays = {{"w", {.shape = {2, 2}, .values = {1, 2, 3, 4}}}, {"b", {.values = {5}}}},
          .metadata = {{"note", "Ê \"quoted\""}}};
}

TEST(TensorFileTest, FollowsTheSafetensorsLayout) {
  const Scratch scratch;
  Must(WriteFile(scratch / "f", Example().Encode(kFormat)));
  scratch.Python(R"(
import json
raw = open('f', 'rb').read()
n = int.from_bytes(raw[:8], 'little')
header = json.loads(raw[8:8 + n])
w = header['w']
assert w['dtype'] == 'F32' and header['b']['shape'] == []
values = np.frombuffer(raw[8 + n:][slice(*w['data_offsets'])], '<f4').reshape(w['shape'])
assert values.tolist() == [[1, 2], [3, 4]]
assert header['__metadata__']['format_version'] == '2'
)");
  const TensorFile loaded = Must(TensorFile::Load(scratch / "f", kFormat));
  EXPECT_EQ(loaded.metadata, Example().metadata);
  EXPECT_THAT(loaded.arrays.at("w").values, ElementsAre(1, 2, 3, 4));
}

TEST(TensorFileTest, NoTruncationOrChangedByteGivesOtherContents) {
  const std::string bytes = Example().Encode(kFormat);
  for (size_t i = 0; i < bytes.size(); ++i) {
    EXPECT_FALSE(TensorFile::Decode(bytes.substr(0, i), kFormat).ok()) << i;
    std::string changed = bytes;
    changed[i] ^= 1;
    EXPECT_FALSE(TensorFile::Decode(changed, kFormat).ok()) << i;
  }
}

TEST(TensorFileTest, OpensOlderVersionsButNotNewerOnesOrOtherFormats) {
  const std::string bytes = Example().Encode(kFormat);
  EXPECT_EQ(Outcome(TensorFile::Decode(bytes, {.name = "example", .version = 3})), "OK");
  EXPECT_THAT(Outcome(TensorFile::Decode(bytes, {.name = "example", .version = 1})),
              HasSubstr("newer"));
  EXPECT_THAT(Outcome(TensorFile::Decode(bytes, {.name = "other", .version = 2})),
              HasSubstr("expected format 'other', found 'example'"));
}

}  // namespace
}  // namespace empower
