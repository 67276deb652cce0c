"""The gRPC services of a sim server, and the process that runs them."""
