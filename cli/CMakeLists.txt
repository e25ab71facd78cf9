file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(cli ${sources})
set_target_properties(cli PROPERTIES OUTPUT_NAME runvow)
target_compile_definitions(cli PRIVATE RUNVOW_VERSION="${PROJECT_VERSION}")
target_link_libraries(cli PRIVATE launch report server)

install(TARGETS cli DESTINATION bin)
