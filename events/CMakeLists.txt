runvow_folder(fmt::fmt google_libraries)
