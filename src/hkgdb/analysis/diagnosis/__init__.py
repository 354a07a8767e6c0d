"""From symptoms to likely diseases, by a fitted noisy-OR graph."""
