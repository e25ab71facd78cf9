find_package(benchmark CONFIG REQUIRED)

add_executable(workload workload.cc)

add_executable(probe_bench probe_bench.cc)
target_link_libraries(probe_bench PRIVATE probes benchmark::benchmark)

add_executable(quiet_program quiet_program.c)
target_link_libraries(quiet_program PRIVATE probes)

add_executable(pipeline_bench pipeline_bench.cc fixture.cc)
target_link_libraries(pipeline_bench PRIVATE ingest benchmark::benchmark)
add_dependencies(pipeline_bench cli quiet_program)
