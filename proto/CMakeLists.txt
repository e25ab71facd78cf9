set(out ${PROJECT_BINARY_DIR}/generated)
set(sources ${out}/proto/runvow.pb.cc ${out}/proto/runvow.grpc.pb.cc ${out}/proto/recording.pb.cc)
string(REPLACE ".pb.cc" ".pb.h" headers "${sources}")
file(MAKE_DIRECTORY ${out})
add_custom_command(
  OUTPUT ${sources} ${headers}
  COMMAND ${PROTOC} -I. --cpp_out=${out} proto/runvow.proto proto/recording.proto
  COMMAND ${PROTOC} -I. --grpc_out=${out} --plugin=protoc-gen-grpc=${GRPC_PLUGIN} proto/runvow.proto
  DEPENDS runvow.proto recording.proto
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_custom_target(generated_headers DEPENDS ${headers})
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -w)

runvow_folder(events)
target_sources(proto PRIVATE ${sources})
target_include_directories(proto SYSTEM PUBLIC ${out})
add_dependencies(proto generated_headers)

install(FILES runvow.proto DESTINATION share/runvow)
