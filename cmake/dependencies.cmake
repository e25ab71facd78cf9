find_package(Threads REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(ZLIB REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
find_path(MOODYCAMEL_INCLUDE blockingconcurrentqueue.h REQUIRED
          PATH_SUFFIXES concurrentqueue/moodycamel concurrentqueue moodycamel)
find_program(PROTOC protoc REQUIRED)
find_program(GRPC_PLUGIN grpc_cpp_plugin REQUIRED)

# Linked dynamically, gRPC, Protobuf and Abseil are some sixty libraries, and loading them takes longer
# than checking a small trace. The sanitizers need them shared, to tell their code from ours.
if(RUNVOW_SANITIZE)
  set(suffix so)
else()
  set(suffix a)
endif()
find_library(GRPC_LIBRARY grpc REQUIRED)
get_filename_component(folder ${GRPC_LIBRARY} DIRECTORY)
file(GLOB archives ${folder}/libabsl_*.${suffix} ${folder}/libupb*.${suffix}
     ${folder}/libutf8_range*.${suffix} ${folder}/libaddress_sorting.${suffix})
list(FILTER archives EXCLUDE REGEX "test|matchers|mock|absl_flags")
foreach(name grpc++_reflection grpc++ grpc gpr protobuf re2 cares)
  list(APPEND archives ${folder}/lib${name}.${suffix})
endforeach()

add_library(google_libraries INTERFACE)
target_link_libraries(google_libraries INTERFACE -Wl,--as-needed -Wl,--start-group ${archives}
                      -Wl,--end-group OpenSSL::SSL ZLIB::ZLIB Threads::Threads)
