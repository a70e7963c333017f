global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: warpcalc # the alerts and the dashboard select this name
    static_configs:
      - targets: ["warpcalcd:9464"]
