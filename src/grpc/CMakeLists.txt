set(wire ${CMAKE_CURRENT_BINARY_DIR}/devknowledge_wire.pb)
add_custom_command(OUTPUT ${wire}.cc ${wire}.h
  COMMAND protobuf::protoc --cpp_out=${CMAKE_CURRENT_BINARY_DIR} devknowledge_wire.proto
  DEPENDS devknowledge_wire.proto protobuf::protoc
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)

devknowledge_library(grpc status.cpp transport.cpp ${wire}.cc)
target_include_directories(devknowledge_grpc SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(devknowledge_grpc PRIVATE gRPC::grpc++ protobuf::libprotobuf)
# protoc's output is not ours to keep clean.
set_source_files_properties(${wire}.cc PROPERTIES COMPILE_OPTIONS -w SKIP_UNITY_BUILD_INCLUSION ON)
