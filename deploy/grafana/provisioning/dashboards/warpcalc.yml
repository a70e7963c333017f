apiVersion: 1
providers:
  - name: warpcalc
    type: file
    options:
      path: /etc/grafana/dashboards
