"""The built-in plugins, loaded through the `cobnut` entry-point group like anyone else's."""
