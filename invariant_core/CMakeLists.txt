runvow_folder(events)
