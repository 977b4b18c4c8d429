#pragma once

#include <google/protobuf/message.h>

#include <cstdint>
#include <string>

#include "lib/base/random.h"

namespace empower {

// The inputs that a fuzz test tries: `usual`, times EMPOWER_FUZZ_SCALE if that is set.
int64_t FuzzRounds(int64_t usual);

// A few random edits, favouring what parsers trip on: extreme numbers, brackets and cuts.
std::string Mutated(std::string bytes, Rng& rng);

// Gives a random field, at any depth, an awkward value or length.
void Mutate(google::protobuf::Message& message, Rng& rng);

}  // namespace empower
