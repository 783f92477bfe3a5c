"""What travels between clones: signed receipts, and a maintainer's authorizations."""
