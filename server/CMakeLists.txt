runvow_folder(ingest)
