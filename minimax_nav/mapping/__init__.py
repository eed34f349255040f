"""From readings to a map of risk, and the evidence that is kept and shared."""
