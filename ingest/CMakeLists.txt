runvow_folder(proto shards store TBB::tbb simdjson::simdjson)
