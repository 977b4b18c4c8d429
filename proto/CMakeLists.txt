empower_library(codec empower_base gRPC::grpc++ protobuf::libprotobuf)

# Generated headers are included as "empower/v1/<name>.grpc.pb.h".
file(GLOB protos CONFIGURE_DEPENDS empower/v1/*.proto)
add_library(empower_proto STATIC ${protos})
set_target_properties(empower_proto PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # Not linted.
target_link_libraries(empower_proto PUBLIC empower_codec)
target_include_directories(empower_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
protobuf_generate(TARGET empower_proto IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR})
protobuf_generate(TARGET empower_proto IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR} LANGUAGE grpc
  GENERATE_EXTENSIONS .grpc.pb.h .grpc.pb.cc
  PLUGIN_OPTIONS additional_header_includes=proto/bounded_codec.h
  PLUGIN "protoc-gen-grpc=\$<TARGET_FILE:gRPC::grpc_cpp_plugin>")
