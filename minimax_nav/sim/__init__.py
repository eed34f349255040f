"""The world, the vehicles, flights and campaigns. The navigator never imports this."""
