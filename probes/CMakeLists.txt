# What a watched program links. It uses the C library and nothing else.
add_library(probe_objects OBJECT ring/process.cc ring/writer.cc native/api.cc)
target_include_directories(probe_objects PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(probe_objects PRIVATE -fno-exceptions -fno-rtti -U_GLIBCXX_ASSERTIONS)
set_target_properties(probe_objects PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

add_library(probes SHARED $<TARGET_OBJECTS:probe_objects>)
add_library(probes_static STATIC $<TARGET_OBJECTS:probe_objects>)
target_link_options(probes PRIVATE -Wl,-z,nodelete -Wl,-z,now)
set_target_properties(probes PROPERTIES SOVERSION 0)
foreach(target probes probes_static)
  target_include_directories(${target} INTERFACE native/include)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME runvow LINKER_LANGUAGE C
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
                        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endforeach()

install(TARGETS probes probes_static DESTINATION lib)
install(DIRECTORY native/include/ DESTINATION include)
