"""Files that ship with Cobnut: the sample site."""
