"""The logs that autopilots and ground stations write, as recordings of a pilot's flights."""
