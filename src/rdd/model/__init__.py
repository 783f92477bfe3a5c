"""The values that the other packages pass around."""
