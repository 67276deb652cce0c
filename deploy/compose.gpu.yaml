# Workers draw on an NVIDIA GPU, or refuse to start:
#   docker compose -f compose.yaml -f compose.gpu.yaml up -d
services:
  render-worker:
    environment:
      TAILRACE_REQUIRE_GPU: "1"
    deploy:
      resources:
        reservations:
          devices:
            # Docker makes NVIDIA_DRIVER_CAPABILITIES from this list, over any value in
            # `environment`. EGL needs graphics, and NVENC needs video and compute.
            - {driver: nvidia, count: 1, capabilities: [gpu, graphics, utility, video, compute]}
