"""The command line: a thin shell over the stages, the reports and the searcher."""
