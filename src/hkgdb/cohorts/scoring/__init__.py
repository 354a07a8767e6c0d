"""How good runs are: measures per topic, and tests between runs."""
