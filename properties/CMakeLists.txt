install(DIRECTORY . DESTINATION share/runvow/properties FILES_MATCHING PATTERN *.qea)
