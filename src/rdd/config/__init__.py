"""What users type into files: their settings and a team's policy."""
