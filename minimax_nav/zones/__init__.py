"""Known zones: readers of maps and geofences, and their cells on the exemplar grid."""
