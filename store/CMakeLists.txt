runvow_folder(proto ${ZSTD_LIBRARY} ZLIB::ZLIB)
