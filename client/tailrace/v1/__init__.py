"""Generated stubs of the public gRPC contract, whose specification is `proto/tailrace/v1`."""
