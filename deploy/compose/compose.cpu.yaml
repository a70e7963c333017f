# For a host without a GPU: docker compose -f compose.yaml -f compose.cpu.yaml up
services:
  warpcalcd:
    environment:
      WARPCALC_DEVICE: cpu
    deploy: !reset null
