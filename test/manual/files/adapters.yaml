adapters:
  - { name: versions, impl: genericListChecker, params: { listEntries: [v1] } }
