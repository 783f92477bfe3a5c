"""One module for each thing that a user does: typed options in, a typed result out.

The command line, the hooks and MCP call it. It orders the I/O, prints nothing and knows no argv.
"""
