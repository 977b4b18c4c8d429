#pragma once

#include <cstdint>
#include <future>
#include <stop_token>
#include <string>
#include <vector>

#include "core/replay/chunk.h"
#include "core/run/explorer.h"
#include "empower/v1/replay.grpc.pb.h"
#include "lib/envs/world.h"
#include "services/rpc/client.h"
#include "services/rpc/metrics.h"

namespace empower {

// How many of the chunks' steps began in each cell of the world's floor plan.
std::vector<int64_t> CountVisits(const WorldSpec& world, const std::vector<Chunk>& chunks);

// Sends one round to replay while the next is played, and counts what has been acknowledged. It
// holds a single round however long replay is away. Send is for one thread.
class Sender {
 public:
  Sender(const std::string& replay, const Credentials& credentials, Metrics& metrics,
         std::stop_token stop);

  // Waits until the previous round is acknowledged, then starts on this one. Returns the episodes
  // that replay has abandoned. `data_id` is the dataset that replay must hold.
  absl::StatusOr<std::vector<uint64_t>> Send(Explorer::Round round, const WorldSpec& world,
                                             const std::string& data_id);

  prometheus::Counter& steps;
  prometheus::Counter& episodes;
  prometheus::Counter& successes;
  prometheus::Counter& dropped;
  prometheus::Counter& waited;

 private:
  absl::StatusOr<std::vector<uint64_t>> Deliver(Explorer::Round round, const WorldSpec& world,
                                                const std::string& data_id);

  Peer<v1::ReplayService> replay_;
  Metrics& metrics_;
  std::stop_token stop_;
  std::vector<prometheus::Counter*> visits_;  // By cell.
  std::future<absl::StatusOr<std::vector<uint64_t>>> delivery_;
};

}  // namespace empower
