"""What the vehicle is told: its settings, its sensor, and the hard limits."""
