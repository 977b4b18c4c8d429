#include <gmock/gmock.h>

#include "lib/nn/runtime.h"

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  empower::ConfigureTorch();
  return RUN_ALL_TESTS();
}
