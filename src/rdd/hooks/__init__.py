"""What the agents' hooks call. It runs on every turn, so it imports only what the moment needs."""
