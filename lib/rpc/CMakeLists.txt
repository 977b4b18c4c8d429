empower_library(rpc empower_base empower_proto gRPC::grpc++_reflection prometheus-cpp::pull)
