"""The link to ArduCopter, ArduPlane and PX4. Only `port` and `session` touch the outside."""
