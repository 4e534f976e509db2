"""From a path, a stream or a frame to a `Sheet` of cells. Nothing here knows what a column means."""
