#include <grpcpp/generic/generic_stub.h>

#include <cmath>
#include <csignal>
#include <future>

#include "core/estimator/model.h"
#include "empower/v1/actor.grpc.pb.h"
#include "empower/v1/estimator.grpc.pb.h"
#include "empower/v1/replay.grpc.pb.h"
#include "services/rpc/client.h"
#include "services/rpc/repeated.h"
#include "tests/system/product.h"

namespace empower {
namespace {

using Estimator = Peer<v1::EstimatorService>;

// Calls a method whose stubs the gRPC package lacks. The request has one text field.
std::string CallByName(const std::string& address, const std::string& method, char field,
                       const std::string& text) {
  const grpc::Slice bytes(
      std::string{static_cast<char>((field << 3) | 2), static_cast<char>(text.size())} + text);
  const grpc::ByteBuffer request(&bytes, 1);
  grpc::ByteBuffer response;
  grpc::ClientContext context;
  std::promise<grpc::Status> done;
  grpc::GenericStub(Connect(address))
      .UnaryCall(&context, method, {}, &request, &response,
                 [&](const grpc::Status& status) { done.set_value(status); });
  Must(FromGrpc(done.get_future().get()));
  grpc::Slice reply;
  Must(FromGrpc(response.DumpToSingleSlice(&reply)));
  return {reply.begin(), reply.end()};
}

bool IsServing(const std::string& address, const std::string& service) {
  return CallByName(address, "/grpc.health.v1.Health/Check", 1, service) == "\x08\x01";
}

v1::QueryRequest QueryOf(const std::vector<std::vector<float>>& states) {
  v1::QueryRequest request;
  for (const std::vector<float>& state : states)
    AppendTo(request.add_states()->mutable_values(), state);
  return request;
}

class ServicesTest : public ProductTest {
 protected:
  ServicesTest() { MakeDataAndModel(); }
};

TEST_F(ServicesTest, TheEstimatorAnswersQueriesAndRefusesBadOnes) {
  const Server server = Serve("estimator --model @/model.safetensors");
  const Estimator estimator("estimator", server.endpoints.grpc);
  const auto query = [&](const std::vector<std::vector<float>>& states) {
    return estimator.Call(&Estimator::Stub::Query, QueryOf(states), {});
  };
  const Model model = Must(Model::Load(scratch_ / "model.safetensors"));
  const v1::QueryResponse response = Must(query({{0, 0}, {12, 8}}));
  EXPECT_EQ(response.model_id(), model.id());
  EXPECT_EQ(FromRepeated(response.empowerment()),
            Must(model.Empowerment({.columns = 2, .values = {0, 0, 12, 8}})));
  EXPECT_EQ(Must(query({})).empowerment_size(), 0);
  EXPECT_THAT(Outcome(query({{0, 0}, {1}})),
              AllOf(StartsWith("INVALID_ARGUMENT"), HasSubstr("states[1] has 1 values")));
  EXPECT_THAT(Outcome(query({{std::nanf(""), 0}})), HasSubstr("states[0] has a value that is not"));

  EXPECT_TRUE(IsServing(server.endpoints.grpc, "empower.v1.EstimatorService"));
  EXPECT_THAT(CallByName(server.endpoints.grpc,
                         "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo", 7, "*"),
              HasSubstr("empower.v1.EstimatorService"));
  EXPECT_THAT(
      Scrape(server.endpoints.metrics),
      HasSubstr(R"(code="INVALID_ARGUMENT",method="/empower.v1.EstimatorService/Query"} 2)"));
  EXPECT_THAT(Fail("serve estimator --model @/model.safetensors --listen " + server.endpoints.grpc),
              HasSubstr("cannot listen"));
  server.process->Signal(SIGTERM);
  EXPECT_EQ(server.process->Wait(absl::Minutes(1)), 0);
}

TEST_F(ServicesTest, AnEstimatorInTrainingIsAliveButNotReady) {
  const Server server = Serve("estimator --data @/data.npz --config @/tiny.yaml --steps 1e9");
  EXPECT_TRUE(IsServing(server.endpoints.grpc, ""));
  EXPECT_FALSE(IsServing(server.endpoints.grpc, "empower.v1.EstimatorService"));
}

TEST_F(ServicesTest, ARunFinishesAlthoughEachServiceIsKilledAndRestarted) {
  std::vector<std::string> commands = {"estimator --data @/data.npz --config @/tiny.yaml"};
  std::vector<Server> servers;
  const auto start = [&] { return servers.emplace_back(Serve(commands.back())).endpoints.grpc; };
  commands.push_back("replay --data @/data.npz --store @/run/replay.sqlite --estimator " + start());
  const std::string replay_address = start();
  commands.push_back(
      "learner --env pointmaze-medium --out @/run --steps 16000 --config @/tiny.yaml --replay " +
      replay_address);
  commands.push_back(absl::StrCat("actor --replay ", replay_address, " --learner ", start()));
  start();

  const Peer<v1::ReplayService> replay("replay", replay_address);
  const auto received = [&] {
    return Must(replay.Call(&v1::ReplayService::Stub::GetDataInfo, v1::GetDataInfoRequest(), {}))
        .env_steps();
  };
  for (const size_t victim : {0, 2, 3, 1}) {
    const int64_t before = received();
    Await("more steps", [&] { return received() > before; });
    servers[victim].process->Signal(SIGKILL);
    servers[victim].process->Wait(absl::Minutes(1));
    servers[victim] = Serve(commands[victim], servers[victim].endpoints.grpc);
    EXPECT_GE(received(), before);
  }
  const Peer<v1::ActorService> actor("actor", servers[3].endpoints.grpc);
  Await("the actor's count", [&] {
    return Must(actor.Call(&v1::ActorService::Stub::GetActivity, v1::GetActivityRequest(), {}))
               .env_steps() > 0;
  });

  EXPECT_EQ(servers[2].process->Wait(absl::Minutes(3)), 0);
  EXPECT_EQ(servers[3].process->Wait(absl::Minutes(1)), 0);
  EXPECT_EQ(Must(ReadJson(scratch_ / "run/summary.json")).at("env_steps"), 16'000);
}

}  // namespace
}  // namespace empower
