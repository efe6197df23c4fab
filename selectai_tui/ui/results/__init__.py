"""Query results on screen: the compact table, the grid and the charts."""
