"""Messages, connections and calls, with their retries. No workload is named here."""
