find_package(GTest CONFIG REQUIRED)

add_library(harness STATIC unit/harness.cc)
target_link_libraries(harness PUBLIC ingest report)

file(GLOB sources CONFIGURE_DEPENDS unit/*_test.cc model/*.cc)
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE harness probes GTest::gmock GTest::gtest_main)

add_executable(scenarios programs/scenarios.c)
target_link_libraries(scenarios PRIVATE probes Threads::Threads)

foreach(name spec trace batch)
  add_library(${name}_fuzz_target OBJECT fuzz/${name}_fuzzer.cc)
  target_link_libraries(${name}_fuzz_target PUBLIC harness)
  if(RUNVOW_FUZZ)
    add_executable(${name}_fuzzer)
    target_link_libraries(${name}_fuzzer PRIVATE ${name}_fuzz_target -fsanitize=fuzzer)
  endif()
endforeach()
