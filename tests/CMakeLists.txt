find_package(GTest CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cc model/*.cc)
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE ingest launch report GTest::gmock GTest::gtest_main)

add_executable(scenarios programs/scenarios.c)
target_link_libraries(scenarios PRIVATE probes Threads::Threads)
