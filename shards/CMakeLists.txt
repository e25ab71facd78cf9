runvow_folder(invariant_core monitor)
target_include_directories(shards SYSTEM PRIVATE ${MOODYCAMEL_INCLUDE})
