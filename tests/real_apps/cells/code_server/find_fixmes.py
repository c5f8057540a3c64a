search("FIXME")
smart.read_all(".search-view .label-name")
