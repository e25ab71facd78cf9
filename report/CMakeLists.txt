runvow_folder(language)
