# warpcalcd on one GPU, with Prometheus and Grafana. See docs/deploy.md.
name: warpcalc

x-service: &service
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # rotates

services:
  warpcalcd:
    <<: *service
    image: warpcalc
    build:
      context: ../..
      args:
        WARPCALC_CUDA_VERSION: ${WARPCALC_CUDA_VERSION:-13}
    pull_policy: build
    # Safe only while the ports below are published on loopback.
    command: [--insecure]
    environment:
      WARPCALC_DEVICE: cuda
      WARPCALC_DRAIN_SECONDS: "10"
    stop_grace_period: 30s
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:9464:9464"]
    read_only: true
    tmpfs: [/tmp]
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              device_ids: ["${GPU:-0}"]
              capabilities: [gpu]

  prometheus:
    <<: *service
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ../prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  grafana:
    <<: *service
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password for the user admin, and put it in deploy/compose/.env}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/warpcalc.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ../grafana/provisioning:/etc/grafana/provisioning:ro
      - ../grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana

volumes:
  prometheus:
  grafana:
