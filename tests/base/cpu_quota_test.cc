#include "lib/base/threads.h"
#include "tests/support/testing.h"

namespace empower {
namespace {

TEST(CpuQuotaTest, TakesTheTightestAncestorInVersion2) {
  const Scratch root;
  Must(WriteFile(root / "pods/a/cpu.max", "max 100000\n"));
  EXPECT_EQ(CpuQuota("0::/pods/a\n", root / ""), std::nullopt);
  Must(WriteFile(root / "pods/cpu.max", "250000 100000\n"));
  Must(WriteFile(root / "cpu.max", "800000 100000\n"));
  EXPECT_EQ(CpuQuota("0::/pods/a\n", root / ""), 2.5);
  EXPECT_EQ(CpuQuota("0::/\n", root / ""), 8);
}

TEST(CpuQuotaTest, FindsAContainersOwnGroupInVersion1) {
  const Scratch root;
  const std::string groups = "5:cpuset:/docker/abc\n4:cpu,cpuacct:/docker/abc\n";
  Must(WriteFile(root / "cpu/cpu.cfs_period_us", "100000\n"));
  Must(WriteFile(root / "cpu/cpu.cfs_quota_us", "-1\n"));
  EXPECT_EQ(CpuQuota(groups, root / ""), std::nullopt);
  Must(WriteFile(root / "cpu/cpu.cfs_quota_us", "50000\n"));
  EXPECT_EQ(CpuQuota(groups, root / ""), 0.5);
}

}  // namespace
}  // namespace empower
