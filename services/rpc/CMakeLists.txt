empower_library(rpc empower_proto empower_run gRPC::grpc++_reflection prometheus-cpp::pull)
