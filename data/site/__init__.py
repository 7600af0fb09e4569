"""The sample site that `cobnut demo` serves."""
