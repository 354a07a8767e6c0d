"""How good and how robust a graph is, worked out in memory."""
