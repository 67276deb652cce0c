"""The plumbing of a server process: its settings, signals, gRPC server and place in the cluster."""
