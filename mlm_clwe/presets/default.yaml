# Every setting at its default; `mlm-clwe fit --print_config` lists them.
{}
