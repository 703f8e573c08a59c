"""From recordings to bundles: the stages, their cache, pipeline files and the doit tasks. Nothing here prints."""
