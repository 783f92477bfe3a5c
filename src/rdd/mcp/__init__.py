"""`rdd mcp`: the commands that an agent may run, as tools."""
