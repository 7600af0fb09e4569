# Read by `dagster dev` in this folder when DAGSTER_HOME is not set. It opens the instance of the default crawl.
instance_class:
  module: cobnut.assets.instance
  class: CheckoutInstance
telemetry:
  enabled: false
nux:
  enabled: false
python_logs:
  managed_python_loggers: [cobnut]
