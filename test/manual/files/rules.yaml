rules:
  - aspects:
      - { kind: denials }
    selector: source.labels["version"] == "v3"
