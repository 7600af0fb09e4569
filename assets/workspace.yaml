load_from:
  - python_module:
      module_name: cobnut.assets.definitions
      location_name: cobnut
