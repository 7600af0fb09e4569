# The Dagster instance of a Cobnut crawl. Any of Dagster's settings may be added, and replaces the class's default.
instance_class:
  module: cobnut.assets.instance
  class: CrawlInstance
telemetry:
  enabled: false
nux:
  enabled: false
python_logs:
  managed_python_loggers: [cobnut]
