runvow_folder(invariant_core monitor)
