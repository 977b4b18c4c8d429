empower_library(rpc empower_proto empower_replay gRPC::grpc++_reflection prometheus-cpp::pull)
