"""What is learned of the vehicle: how it answers commands, and where its legs end."""
