package disk

// flushAll makes a layer durable. Every one here is a file.
func flushAll(path string) error { return flush(path) }
