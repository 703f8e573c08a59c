"""Bodies that are not JSON, read and written as their JSON equals."""
